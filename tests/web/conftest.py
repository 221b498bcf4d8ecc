import pytest
from rooms import new_room, opened


@pytest.fixture
def room():
    return new_room()


@pytest.fixture
def site(room):
    with opened(room) as served:
        yield served
