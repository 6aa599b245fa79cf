"""Pickles that pywire 0.2.0 wrote keep opening. They name modules, which therefore cannot move."""

import base64
import pickle

from pywire import encode, full_name, to_text
from pywire.schemas.google import Timestamp
from pywire.schemas.tensorflow import AttrValue, DataType

BUNDLED = (
    "gASVOwEAAAAAAABdlCiMInB5d2lyZS5zY2hlbWFzLnRlbnNvcmZsb3cubm9kZV9kZWaUjAdOb2RlRGVmlJOUKYGUfZQo"
    "jAtfX2RlY29kZWRfX5RLAIwCb3CUjAROb09wlIwEbmFtZZSMAWGUjA51bmtub3duX2ZpZWxkc5RDA6AGBZR1YowkcHl3"
    "aXJlLnNjaGVtYXMudGVuc29yZmxvdy5hdHRyX3ZhbHVllIwJQXR0clZhbHVllJOUKYGUfZSMBHR5cGWUjCNweXdpcmUu"
    "c2NoZW1hcy50ZW5zb3JmbG93LmRhdGFfdHlwZZSMCERhdGFUeXBllJOUSwGFlFKUc2KMH3B5d2lyZS5zY2hlbWFzLmdv"
    "b2dsZS50aW1lc3RhbXCUjAlUaW1lc3RhbXCUk5QpgZR9lIwHc2Vjb25kc5RLAXNiZS4="
)
LOADED = (
    "gASVggIAAAAAAABdlCiMCV9vcGVyYXRvcpSMB2dldGl0ZW2Uk5SMFXB5d2lyZS5wcm90by5yZWdpc3RyeZSMEXVucGlj"
    "a2xlX3JlZ2lzdHJ5lJOUQyD1oepIPnSWwTdRy1VuRQ6W1PuYPEmkw4vuzCnUlBQGSpSMCnNob3AucHJvdG+UhZRDyXic"
    "TZBNC0FBFIZnxrk3Xh/dDgvZ+EixuoU9sVGEYmeFrriRq8tO+R2SH2tmSFbzPGeeszl4KOCyj87+OY6uEZPh2gLOLA62"
    "MeegwqAoK7LpzDVxHXQIT0FR6Umu7fl206b+WM/n9rdWABljB7LvCfMMPNlugBY65zISw+2V03/LpX8Z3ZGEzHBCCDak"
    "NOUrSEGR0Fg9IA0ioYy0ul+RWnqTj9hsGiIL14gNl6ufmnS9A6BcwSSOL4kMyDUdidtTblx7is4bObUwqZSHlFKUjApz"
    "aG9wLk9yZGVylIaUUpQpgZR9lCiMAmlklEsHjARraW5klEsBdWJoD4wVcHl3aXJlLm1vZGVsLnNlcnZpY2VzlIwHU2Vy"
    "dmljZZSTlCmBlH2UKIwEbmFtZZSMCXNob3AuU2hvcJSMCHJlZ2lzdHJ5lGgMjAdtZXRob2RzlIwVcHl3aXJlLm1vZGVs"
    "LnJlZ2lzdHJ5lIwGQnlOYW1llJOUKYGUfZQojAVfd2hhdJSMBm1ldGhvZJSMBl9pdGVtc5R9lIwDR2V0lGgUjAZNZXRo"
    "b2SUk5QpgZR9lChoGWgmjAdyZXF1ZXN0lGgPjAhyZXNwb25zZZRoD4wQY2xpZW50X3N0cmVhbWluZ5SJjBBzZXJ2ZXJf"
    "c3RyZWFtaW5nlImMB3NlcnZpY2WUaBd1YnN1YnViZS4="
)


def test_messages_of_bundled_classes_open():
    node, attr, time = pickle.loads(base64.b64decode(BUNDLED))
    assert encode(node) == b"\x12\x04NoOp\x0a\x01a\xa0\x06\x05"
    assert (attr, time) == (AttrValue(type=DataType.DT_FLOAT), Timestamp(seconds=1))


def test_a_message_a_class_and_a_service_of_a_loaded_schema_open():
    order, cls, service = pickle.loads(base64.b64decode(LOADED))
    assert type(order) is cls and full_name(cls) == "shop.Order"
    assert (to_text(order), service.name) == ("id: 7\nkind: B\n", "shop.Shop")
