"""Seeded data of many kinds, each with a schema of its own in `protos/`.

As in real data, most optional fields are unset in any one message, and lengths are mostly short
with a long tail.
"""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from string import ascii_lowercase
from typing import Any, TypeVar

from benchmarks.workload import PROTOS, Workload, encoded, types_of
from pywire import Registry, encode, fields
from pywire.wire import WireType, encode_field

T = TypeVar("T")

_ALPHABETS = {
    "de": ascii_lowercase * 2 + "äöüß",
    "fr": ascii_lowercase * 2 + "àçèéêô",
    "ru": "".join(map(chr, range(0x430, 0x450))),
    "ar": "".join(map(chr, range(0x627, 0x63B))),
    "ja": "".join(map(chr, [*range(0x3041, 0x3094), *range(0x4E00, 0x4E80)])),
    "ko": "".join(map(chr, range(0xAC00, 0xAE00))),
}
_EMOJI = "".join(map(chr, range(0x1F600, 0x1F640)))


class _Dice(Random):
    """Random values in the proportions of real data."""

    def length(self, mean: float) -> int:
        return int(self.expovariate(1 / mean))

    def several(self, mean: float, make: Callable[[], T]) -> list[T]:
        return [make() for _ in range(self.length(mean))]

    def word(self, alphabet: str = ascii_lowercase) -> str:
        return "".join(self.choices(alphabet, k=2 + self.length(5)))

    def words(self, mean: float, separator: str = " ", alphabet: str = ascii_lowercase) -> str:
        return separator.join(self.word(alphabet) for _ in range(1 + self.length(mean)))

    def signed(self, bits: int) -> int:
        """A number of either sign, whose width is anything up to `bits`."""
        return self.choice((1, -1)) * self.getrandbits(self.randrange(1, bits))

    def some(self, share: float, **values: Any) -> dict[str, Any]:
        """Each of the fields, with the probability `share`."""
        return {name: value for name, value in values.items() if self.random() < share}

    def one(self, **values: Any) -> dict[str, Any]:
        return dict([self.choice(list(values.items()))])


def made_workloads(scale: float = 1) -> list[Workload]:
    """One workload of each kind. At a `scale` of 1, each has a few hundred kilobytes."""
    dice = _Dice(0)

    def many(file: str, top: str, make: Callable[..., Any], count: int) -> tuple[Any, list[Any]]:
        types = types_of(PROTOS / file)
        return types[top], [make(dice, types) for _ in range(round(count * scale))]

    batch, records = many("logs.proto", "logs.Batch", _log_record, 2000)
    ledger, trades = many("ledger.proto", "ledger.Ledger", _trade, 2500)
    crowd, profiles = many("profiles.proto", "profiles.Profiles", _profile, 800)
    feed, articles = many("articles.proto", "articles.Feed", _article, 600)
    shop, orders = many("orders.proto", "orders.Orders", _order, 1500)
    message = batch(service="checkout", records=records)
    logs = encoded("log records", message, PROTOS / "logs.proto")
    old = PROTOS / "old_logs.proto"
    return [
        logs,
        logs._replace(name="log records in any order", data=_shuffled(dice, message)),
        Workload("log records, older schema", types_of(old)["old_logs.Batch"], logs.data, old),
        encoded("large and negative numbers", ledger(trades=trades), PROTOS / "ledger.proto"),
        encoded("maps of scalars", crowd(profiles=profiles), PROTOS / "profiles.proto"),
        encoded("text that is not ASCII", feed(articles=articles), PROTOS / "articles.proto"),
        encoded("proto2 with groups", shop(shop="corner", order=orders), PROTOS / "orders.proto"),
    ]


def _log_record(dice: _Dice, types: Registry) -> Any:
    def attribute() -> Any:
        value = dice.one(
            string_value=dice.words(1.5, "-"),
            int_value=dice.getrandbits(dice.randrange(1, 40)),
            double_value=round(dice.expovariate(0.01), 3),
            bool_value=dice.random() < 0.5,
            bytes_value=dice.randbytes(dice.length(12)),
        )
        return types["logs.Attribute"](key=dice.words(1, "."), **value)

    request = types["logs.Request"](
        method=dice.choice(["GET", "GET", "POST", "DELETE"]),
        url="https://example.com/" + dice.words(3, "/"),
        status=dice.choice([200, 200, 200, 204, 404, 503]),
        **dice.some(0.6, response_size=dice.length(40_000), user_agent=dice.words(8)),
    )
    text = dice.words(9) + dice.choice(["", "", "", f': "{dice.word()}"', "\n\t" + dice.words(20)])
    other_body = dice.one(payload=dice.randbytes(dice.length(80)), request=request)
    location = types["logs.Location"](
        file=dice.words(2, "/") + ".py", line=dice.length(300), function=dice.word()
    )
    time = 1_700_000_000 * 10**9 + dice.getrandbits(50)
    return types["logs.Record"](
        time_unix_nano=time,
        severity=types["logs.Severity"](dice.choice([5, 9, 9, 9, 13, 17])),
        logger=dice.words(2, "."),
        attributes=dice.several(3, attribute),
        labels=dice.several(1, dice.word),
        **({"text": text} if dice.random() < 0.6 else other_body),
        **dice.some(0.7, trace_id=dice.randbytes(16), span_id=dice.randbytes(8), flags=1),
        **dice.some(0.5, observed_unix_nano=time + dice.length(1e6), location=location),
        **dice.some(0.3, thread_id=dice.length(9000), elapsed_seconds=dice.random(), sampled=True),
    )


def _shuffled(dice: _Dice, message: Any) -> bytes:
    """An encoding with the fields of each message in a random order. Each list keeps its own."""
    cls, runs = type(message), []
    for field in fields(cls):
        value = getattr(message, field.attribute)
        elements = value if field.repeated else [value]
        if field.message and value:
            payloads = [_shuffled(dice, each) for each in elements]
            runs.append([encode_field(field.number, WireType.LEN, each) for each in payloads])
        else:
            values = [[each] for each in elements] if field.repeated else elements
            runs.append([encode(cls(**{field.attribute: each})) for each in values])
    turns = [run for run in runs for _ in run]
    dice.shuffle(turns)
    return b"".join(run.pop(0) for run in turns)


def _trade(dice: _Dice, types: Registry) -> Any:
    return types["ledger.Trade"](
        id=dice.getrandbits(64),
        time_micros=1_700_000_000 * 10**6 + dice.getrandbits(44),
        amount_micros=dice.signed(56),
        quantity=dice.signed(24),
        price=round(dice.lognormvariate(4, 2), dice.choice([2, 4, 17])),
        confidence=dice.random(),
        **dice.some(0.7, tick_change=dice.signed(32), position=dice.signed(64)),
        **dice.some(0.7, account=dice.getrandbits(32), checksum=dice.getrandbits(32)),
        **dice.some(0.4, fee=dice.gauss(0, 1e-6), spread=round(dice.gauss(0, 9), 2)),
        **dice.some(0.4, offset=dice.signed(32), balance=dice.signed(64)),
        **dice.some(
            0.3,
            deltas=dice.several(6, lambda: dice.signed(48)),
            quotes=dice.several(4, lambda: dice.gauss(100, 30)),
            weights=dice.several(4, lambda: dice.gauss(0, 1)),
            adjustments=dice.several(4, lambda: dice.signed(32)),
        ),
    )


def _profile(dice: _Dice, types: Registry) -> Any:
    def entries(mean: float, key: Callable[[], Any], value: Callable[[], Any]) -> dict[Any, Any]:
        return dict(dice.several(mean, lambda: (key(), value())))

    return types["profiles.Profile"](
        id=dice.randbytes(8).hex(),
        labels=entries(6, lambda: dice.words(1, "_"), lambda: dice.words(2)),
        counters=entries(6, dice.word, lambda: dice.length(10 ** dice.randrange(1, 10))),
        scores=entries(4, dice.word, dice.random),
        features=entries(5, lambda: dice.length(5000), lambda: dice.gauss(0, 1)),
        names=entries(2, lambda: dice.getrandbits(60), dice.word),
        switches=entries(3, dice.word, lambda: dice.random() < 0.5),
    )


def _article(dice: _Dice, types: Registry) -> Any:
    language, alphabet = dice.choice(list(_ALPHABETS.items()))

    def text(mean: float) -> str:
        return dice.words(mean, " ", alphabet)

    def comment() -> Any:
        remark = text(8) + "".join(dice.choices(_EMOJI, k=dice.length(1)))
        return types["articles.Comment"](author=text(1), text=remark, likes=dice.length(20))

    return types["articles.Article"](
        title=text(5),
        author=text(1.5),
        language=language,
        body="\n".join(dice.several(2, lambda: text(20))),
        keywords=dice.several(4, lambda: dice.word(alphabet)),
        comments=dice.several(3, comment),
    )


def _order(dice: _Dice, types: Registry) -> Any:
    order = types["orders.Order"]

    def item() -> Any:
        extras = dice.some(0.8, cents=dice.length(4000)) | dice.some(0.2, discount=0.85)
        return order.Item(sku=dice.randbytes(5).hex(), count=1 + dice.length(2), **extras)

    customer = types["orders.Customer"](
        id=dice.getrandbits(40),
        email=dice.several(1.2, lambda: dice.word() + "@example.com"),
        **dice.some(0.8, name=dice.words(1.5).title()),
    )
    delivery = order.Delivery(
        city=dice.word().title(),
        route=dice.several(3, lambda: round(dice.uniform(-90, 90), 5)),
        **dice.some(0.7, street=dice.words(2)),
    )
    return order(
        id=dice.getrandbits(34),
        state=dice.choice(list(order.State)),
        customer=customer,
        item=[item(), *dice.several(2, item)],
        warehouse=dice.several(4, lambda: dice.length(400)),
        flag=dice.sample(list(order.Flag), dice.randrange(3)),
        scan_time=dice.several(2, lambda: 1_700_000_000 + dice.getrandbits(24)),
        **dice.some(0.6, delivery=delivery),
        **dice.some(0.2, note=dice.words(8), invoiced=False),
    )
