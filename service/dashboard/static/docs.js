const dark = matchMedia("(prefers-color-scheme: dark)");
const applyTheme = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.addEventListener("change", applyTheme);
applyTheme();

// With no validatorUrl of null, Swagger UI would send the document's address to another host.
SwaggerUIBundle({ url: "/openapi.yaml", dom_id: "#swagger", validatorUrl: null, deepLinking: true, defaultModelsExpandDepth: 0 });
