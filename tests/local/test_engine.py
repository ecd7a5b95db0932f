"""The local model, live, at its 135M size."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from logits import REFERENCE, logits_for
from memorylab import assistant, connect, input_tokens, text_of, user
from memorylab.base.errors import MemoryLabError, Stopped
from memorylab.base.progress import reporting_to
from memorylab.base.stopping import stoppable_by
from memorylab.local import prompt
from memorylab.local.catalog import DEFAULT_MODEL, MODELS, find_model
from memorylab.local.engine import host
from memorylab.local.engine.weights import to_4_bits
from memorylab.local.generation import Ended, decoded, text_events
from memorylab.models.client import warm_up

TINY = MODELS["local-tiny"]
COUNTING = [user("Count on: 1, 2, 3, 4, 5, 6,")]
LONG = [user("Read this. " + "The tide turns at four by the old harbour wall. " * 25), assistant("Done.")]


def create(bot, messages, **options):
    return bot.client.messages.create(model=bot.model, messages=messages, **{"max_tokens": 12} | options)


def unload():
    host._worker.submit(host._drop_engines).result()


@pytest.mark.parametrize("case", REFERENCE[TINY.id])
def test_logits_match_transformers(tiny, case):
    logits = logits_for(TINY, case["prompt"])
    assert logits.argmax() == case["tokens"][0]
    errors = logits[case["tokens"]] - case["logits"]
    # 8-bit rounding measures up to 0.8 here, with a spread of 0.2, on logits of about 30.
    assert np.abs(errors).max() < 1
    assert errors.std() < 0.3


@pytest.mark.parametrize("name", REFERENCE)
def test_prompts_match_the_publishers_template(name):
    for case in REFERENCE[name]:
        assert prompt.encode(find_model(name).tokenizer, case["turns"]) == case["prompt"]


def test_four_bit_weights_unpack_to_nearly_what_they_were():
    rows = np.random.default_rng(0).normal(size=(8, 64)).astype(np.float32)
    rows[0] = 0
    packed, scales = to_4_bits(rows)
    steps = np.stack([packed & 15, packed >> 4], axis=-1).reshape(8, 2, 32) - 8.0
    assert np.std((steps * scales[..., None]).reshape(8, 64) - rows) < 0.1


@pytest.mark.parametrize("shared", [2, 33, 200, -2, -1, None])
def test_a_reused_prefix_gives_exactly_the_cold_logits(tiny, shared):
    tokens = prompt.tokens_of({"model": TINY.id, "messages": [*LONG, user("When does it turn?")]})
    aside = tokens[:9] + TINY.tokenizer.encode("Something else entirely.")
    assert np.array_equal(logits_for(TINY, tokens[:shared], aside, tokens), logits_for(TINY, tokens))


def test_a_reply_is_the_same_cold_and_after_other_chats(tiny):
    question = [*LONG, user("When does it turn?")]
    unload()
    cold = create(tiny, question)
    create(tiny, [user("My name is Max.")])
    warm = create(tiny, question)
    assert text_of(warm) == text_of(cold)
    assert cold.usage.cache_read_input_tokens == 0
    assert warm.usage.input_tokens == 2, "a side request should not evict the long chat"
    assert input_tokens(warm.usage) == input_tokens(cold.usage) == tiny.with_system("").count(question)


def test_the_last_exchange_is_read_ahead(tiny):
    history = [user("Say hello.")]
    history += [assistant(tiny.ask(history)), user("Thanks.")]
    host._worker.submit(lambda: None).result()
    ahead = create(tiny, history, system=tiny.system)
    assert ahead.usage.input_tokens <= len(prompt.encode_turn(TINY.tokenizer, ("user", "Thanks."))) + 3
    unload()
    assert text_of(create(tiny, history, system=tiny.system)) == text_of(ahead)


def test_streaming_gives_the_same_text_in_pieces(tiny):
    with tiny.client.messages.stream(model=tiny.model, messages=COUNTING, max_tokens=12) as stream:
        pieces, final = list(stream.text_stream), stream.get_final_message()
    assert len(pieces) > 3
    assert "".join(pieces) == text_of(create(tiny, COUNTING))
    assert (final.stop_reason, final.usage.output_tokens) == ("max_tokens", 12)
    assert text_of(final).origin == "SmolLM2-135M-Instruct, live"


def test_a_stop_sequence_ends_the_reply_before_it(tiny):
    whole = text_of(create(tiny, COUNTING))
    stop = whole[6:11]
    stopped = create(tiny, COUNTING, stop_sequences=[stop])
    assert (stopped.stop_reason, stopped.stop_sequence) == ("stop_sequence", stop)
    assert text_of(stopped) == whole[: whole.index(stop)]


@pytest.mark.parametrize(
    ("text", "stops", "kept"),
    [("one two three", ["wo th"], "one t"), ("a ab abd", ["abc"], "a ab abd"), ("饼干 🐕", [], "饼干 🐕")],
)
def test_pieces_never_show_part_of_a_stop_or_of_a_character(text, stops, kept):
    tokenizer = DEFAULT_MODEL.tokenizer
    *pieces, ended = text_events(
        decoded(tokenizer, iter([*tokenizer.encode(text), tokenizer.marker("<|im_end|>")])), 99, stops
    )
    assert "".join(pieces) == kept
    assert isinstance(ended, Ended)


@pytest.mark.parametrize("room", [0, 3])
def test_the_window_ends_a_reply(tiny, room):
    client, model = connect(window=tiny.with_system("").count(COUNTING) + room)
    response = client.messages.create(model=model, messages=COUNTING, max_tokens=100)
    assert (response.stop_reason, response.usage.output_tokens) == ("model_context_window_exceeded", room)


def test_an_abandoned_stream_blocks_nobody(tiny):
    abandoned = create(tiny, COUNTING, stream=True)
    next(iter(abandoned))
    assert text_of(create(tiny, [user("Hello")]))


def test_threads_do_not_mix_their_replies(tiny):
    chats = [[user(f"Repeat the word {word}.")] for word in ("apple", "river", "candle")]
    alone = [text_of(create(tiny, chat)) for chat in chats]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda chat: text_of(create(tiny, chat)), chats)) == alone


def test_stop_while_reading_leaves_the_cache_sound(tiny):
    question, stop = [*LONG, user("When?")], threading.Event()
    expected = text_of(create(tiny, question))
    unload()
    with (
        pytest.raises(Stopped),
        stoppable_by(stop),
        reporting_to(lambda news: "64 of" in news and stop.set()),
    ):
        create(tiny, question)
    assert text_of(create(tiny, question)) == expected


def test_an_idle_model_is_given_back(tiny, monkeypatch):
    create(tiny, COUNTING)
    assert host.is_loaded(TINY)
    monkeypatch.setenv("MEMORYLAB_IDLE_SECONDS", "0.01")
    create(tiny, COUNTING)
    host._worker.submit(lambda: None).result()
    host._idle_timer.join()
    host._worker.submit(lambda: None).result()
    assert not host.is_loaded(TINY)


def test_the_last_requests_idle_timer_does_not_run_on_into_the_next(tiny):
    create(tiny, COUNTING)
    host._worker.submit(lambda: None).result()
    timer = host._idle_timer
    assert list(host.run(TINY, lambda *_: [timer.finished.is_set()])) == [True]


def test_typing_loads_a_downloaded_model_and_reads_the_chat_so_far(tiny):
    unload()
    warm_up(tiny.client, tiny.request(LONG))
    host._worker.submit(lambda: None).result()
    assert create(tiny, [*LONG, user("When?")], system=tiny.system).usage.cache_read_input_tokens > 250


def test_typing_never_starts_a_download(bot, empty_cache):
    warm_up(bot.client, bot.request(LONG))
    host._worker.submit(lambda: None).result()
    assert not empty_cache.exists()


@pytest.mark.parametrize(
    ("free", "advice"), [(3.1e9, "=local-medium"), (1.5e9, "=local-small"), (0.5e9, "Claude or a server")]
)
def test_too_little_memory_names_the_model_that_would_fit(bot, monkeypatch, free, advice):
    monkeypatch.setenv("MEMORYLAB_REPLAY", "off")
    monkeypatch.setattr(host.psutil, "virtual_memory", lambda: SimpleNamespace(available=free))
    with pytest.raises(MemoryLabError, match=f"SmolLM3-3B needs.*{advice}"):
        bot.ask(COUNTING)
    assert not host.is_loaded(DEFAULT_MODEL)
