from contextlib import contextmanager

import pytest


@pytest.fixture
def delay_server_messages(browser_page):
    """A context manager that withholds the server's WebSocket messages from the page, and yields their list."""
    messages, page_socket, is_delaying = [], None, False

    def relay_messages(socket):
        nonlocal page_socket
        page_socket = socket
        socket.connect_to_server().on_message(lambda data: messages.append(data) if is_delaying else socket.send(data))

    @contextmanager
    def delay_messages():
        nonlocal is_delaying
        is_delaying = True
        yield messages
        while messages:
            page_socket.send(messages.pop(0))
        is_delaying = False

    browser_page.route_web_socket("**/_stcore/stream", relay_messages)
    return delay_messages
