from ofplang.schedule.documents import Entry
from ofplang.schedule.documents.extensions import EXTENSIONS, Home


def test_an_entry_has_a_type_for_each_extension_key_of_an_activity():
    homes = {Home.STEP, Home.TRANSPORT, Home.RELAY, Home.REFILL}
    declared = {extension.key for extension in EXTENSIONS if extension.homes & homes}
    assert {key for key in Entry.__annotations__ if key.startswith("x-")} == declared
