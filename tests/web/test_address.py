import ifaddr
import pytest

from earmark.web import server

VIRTUALBOX, WIFI, VPN = ("vboxnet0", "192.168.56.1"), ("wlan0", "10.20.3.4"), ("utun3", "10.8.0.6")


@pytest.mark.parametrize(
    ("adapters", "routed", "expected"),
    [
        ([VIRTUALBOX, WIFI], "10.20.3.4", "10.20.3.4"),
        ([WIFI, ("eth0", "172.20.0.7")], "172.20.0.7", "172.20.0.7"),
        ([VIRTUALBOX, WIFI], None, "10.20.3.4"),
        ([VPN, VIRTUALBOX, WIFI], "10.8.0.6", "10.20.3.4"),
        ([("lo", "127.0.0.1"), ("eth0", "169.254.0.9")], None, "127.0.0.1"),
    ],
)
def test_the_rooms_link_has_the_address_that_phones_can_reach(monkeypatch, adapters, routed, expected):
    found = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)]) for name, ip in adapters]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: found)
    monkeypatch.setattr(server, "_routed_address", lambda: routed)
    assert server._local_network_address() == expected
