"""Keeps the app's server from contacting anyone unasked."""

from streamlit import net_util


def stop_address_lookups() -> None:
    """Before Streamlit refuses a foreign web page, it asks an outside service for this machine's address."""
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
