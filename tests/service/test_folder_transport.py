import contextlib
from concurrent.futures import ThreadPoolExecutor

from kombu import Connection
from kombu.asynchronous import Hub

from service.folder_transport import Transport


def channel(folder):
    return Connection(transport=Transport, transport_options={"folder": folder}).channel()


def send(folder, texts):
    with channel(folder) as sender:
        for text in texts:
            sender.basic_publish(sender.prepare_message(text), exchange="", routing_key="q")


def receive(folder, until):
    texts = []
    with channel(folder) as receiver:
        while True:
            is_last_look = until()
            if message := receiver.basic_get("q", no_ack=True):
                texts.append(message.body.decode())
            elif is_last_look:
                return texts


def test_racing_consumers_get_each_message_once(tmp_path):
    texts = [f"{number:03}" for number in range(300)]
    with ThreadPoolExecutor(4) as pool:
        sending = pool.submit(send, tmp_path, texts)
        receivers = [pool.submit(receive, tmp_path, sending.done) for _ in range(3)]
    assert sorted(text for receiver in receivers for text in receiver.result()) == texts


def test_messages_come_in_order_past_a_damaged_one(tmp_path):
    send(tmp_path, "abc")
    (tmp_path / "q" / "0.msg").touch()
    assert receive(tmp_path, lambda: True) == ["a", "b", "c"]
    assert not list((tmp_path / "q").iterdir())


@contextlib.contextmanager
def watching(folder):
    options = {"folder": folder, "watched_queue": "q"}
    connection = Connection(transport=Transport, transport_options=options)
    with connection, contextlib.closing(Hub()) as loop:
        connection.register_with_event_loop(loop)
        yield connection, loop


def test_a_message_is_delivered_with_no_poll_or_tick(tmp_path):
    texts = []
    with watching(tmp_path) as (connection, loop):
        connection.channel().basic_consume("q", True, lambda got: texts.append(got.body), "tag")
        assert not loop.poller.poll(0)
        send(tmp_path, "a")
        ((descriptor, _),) = loop.poller.poll(0)
        on_readable, arguments = loop.readers[descriptor]
        on_readable(*arguments)
        assert texts == [b"a"]
        assert not loop.poller.poll(0)


def test_a_queue_that_cannot_be_watched_is_still_polled(tmp_path, caplog):
    (tmp_path / "q").touch()
    with watching(tmp_path) as (_, loop):
        assert len(loop.timer) == 1
    assert "cannot be watched" in caplog.text
