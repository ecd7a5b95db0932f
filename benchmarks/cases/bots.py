"""Twenty chatbots with one memory bug each, and eight healthy ones.

The bots are model-written and model-labelled. BROKEN lists (function, difference, first_wrong_call),
where first_wrong_call counts from 1 and is the first request that is not what it should be.
"""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from anthropic import Anthropic
from openai import OpenAI

GPT = "gpt-4.1-mini"
CLAUDE = "claude-sonnet-4-5"


def msg(role: str, content: Any) -> Any:
    return {"role": role, "content": content}


def schema(field: str) -> Any:
    return {"type": "object", "properties": {field: {"type": "string"}}, "required": [field]}


def ask_gpt(client: OpenAI, messages: Any) -> str:
    return client.chat.completions.create(model=GPT, messages=messages).choices[0].message.content or ""


def ask_claude(client: Anthropic, system: str, messages: Any) -> str:
    reply = client.messages.create(model=CLAUDE, max_tokens=500, system=system, messages=messages)
    return "".join(block.text for block in reply.content if block.type == "text")


# Broken bots


def sourdough_coach(client: OpenAI) -> None:
    """The history is initialised on every page rerun, so each question arrives alone."""
    state: Any = {}
    for text in [
        "My rye starter is nine days old and smells of nail polish.",
        "I feed it once a day. Is that too little?",
        "Could I bake with it on Saturday anyway?",
        "How old did I say it was?",
    ]:
        if "history" not in state:
            state["messages"] = [msg("system", "You coach home bakers.")]
        state["messages"].append(msg("user", text))
        state["messages"].append(msg("assistant", ask_gpt(client, state["messages"])))


def bike_mechanic(client: Anthropic) -> None:
    """Streamed replies are shown but never saved, so only the user's side is sent back."""
    history: Any = []
    screen: list[str] = []
    for text in [
        "My chain skips whenever I climb in the lowest gear.",
        "It has done about 4,000 km.",
        "Can you explain your last suggestion more slowly?",
        "Would a shop charge much for that?",
    ]:
        history.append(msg("user", text))
        with client.messages.stream(model=CLAUDE, max_tokens=500, messages=history) as stream:
            screen.extend(stream.text_stream)


def cover_letter_editor(client: OpenAI) -> None:
    """The stream is used up by the display, so joining it afterwards saves an empty reply."""
    history = [msg("system", "You help with job applications.")]
    screen: list[str] = []
    for text in [
        "I need an opening line for a library assistant application.",
        "Make that a bit warmer.",
        "Now work in my two years at a bookshop.",
        "Which of your versions is strongest?",
    ]:
        history.append(msg("user", text))
        stream = client.chat.completions.create(model=GPT, messages=history, stream=True)
        parts = (chunk.choices[0].delta.content or "" for chunk in stream)
        screen.extend(parts)
        history.append(msg("assistant", "".join(parts)))


def tenancy_adviser(client: OpenAI) -> None:
    """The latest exchanges are fetched newest first and never put back in order."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE turns (id INTEGER PRIMARY KEY, question, answer)")
    for text in [
        "My landlord is keeping half my deposit for carpet wear.",
        "I lived there for five years.",
        "There was no inventory when I moved in.",
        "What should my first letter say?",
        "And if they ignore it?",
    ]:
        messages = [msg("system", "You explain tenants' options in plain language.")]
        for question, answer in db.execute("SELECT question, answer FROM turns ORDER BY id DESC LIMIT 10"):
            messages += [msg("user", question), msg("assistant", answer)]
        reply = ask_gpt(client, [*messages, msg("user", text)])
        db.execute("INSERT INTO turns VALUES (NULL, ?, ?)", (text, reply))
    db.close()


def pharmacy_kiosk(client: Anthropic) -> None:
    """Sessions are shallow copies of one template, so a new customer inherits the last one's messages."""
    template: Any = {"system": "You answer questions at a pharmacy counter.", "messages": []}
    sessions: Any = {}
    for customer, text in [
        ("c1", "Which hay fever tablets won't make me drowsy?"),
        ("c1", "I also take something for blood pressure."),
        ("c2", "Hello, what should go in a first aid kit for camping?"),
        ("c1", "Would a nasal spray be safer for me?"),
        ("c2", "There will be two small children with us."),
    ]:
        session = sessions.setdefault(customer, template.copy())
        session["messages"].append(msg("user", text))
        reply = client.messages.create(
            model=CLAUDE, max_tokens=500, metadata={"user_id": customer}, **session
        )
        session["messages"].append(msg("assistant", reply.content))


def rail_planner(client: OpenAI) -> None:
    """Only the first response id is stored, so every later turn continues from the first exchange."""
    session: Any = {}
    for text in [
        "I have ten days to see Portugal by train.",
        "Let's start in Porto and stay three nights.",
        "Where should I go after that?",
        "Add a day by the sea.",
        "Read the whole itinerary back to me.",
    ]:
        reply = client.responses.create(model=GPT, input=text, previous_response_id=session.get("previous"))
        session.setdefault("previous", reply.id)


def spreadsheet_helper(client: OpenAI) -> None:
    """The full transcript is sent along with previous_response_id, so the model gets it twice."""
    history: Any = []
    previous = None
    for text in [
        "How do I total column C for March only?",
        "The dates are stored as text, unfortunately.",
        "Now it says #VALUE!",
        "Would a pivot table be easier?",
    ]:
        history.append(msg("user", text))
        reply = client.responses.create(model=GPT, input=history, previous_response_id=previous)
        history.append(msg("assistant", reply.output_text))
        previous = reply.id


def museum_guide(client: OpenAI) -> None:
    """Instructions are sent only once, in the mistaken belief that previous_response_id carries them."""
    options: Any = {"instructions": "You guide children round a maritime museum. Use short, simple words."}
    for text in [
        "What is the big wooden lady on the wall?",
        "Why did ships have those?",
        "Did pirates have them too?",
        "Which room should we see next?",
    ]:
        with client.responses.stream(model=GPT, input=text, **options) as stream:
            options = {"previous_response_id": stream.get_final_response().id}


def vegan_kitchen(client: OpenAI) -> None:
    """Trimming to the last seven messages cuts off the system prompt."""
    history = [msg("system", "Suggest only vegan, nut-free dishes.")]
    for text in [
        "What can I make with leeks and potatoes?",
        "I'd like more protein in it.",
        "What goes well on the side?",
        "Can I freeze the leftovers?",
        "Now I need a creamy dessert.",
        "Something quicker, please.",
    ]:
        history = [*history, msg("user", text)][-7:]
        history.append(msg("assistant", ask_gpt(client, history)))


def broadband_support(client: Anthropic) -> None:
    """The question is saved before the history is loaded and then added again, so it is sent twice."""
    saved: Any = []
    for text in [
        "My connection drops every evening around eight.",
        "The router light goes orange when it happens.",
        "I have already swapped the cable.",
        "Can you book an engineer?",
    ]:
        saved.append(msg("user", text))
        reply = ask_claude(client, "You troubleshoot home broadband.", [*saved, msg("user", text)])
        saved.append(msg("assistant", reply))


def running_coach(client: OpenAI) -> None:
    """Replies are stored as 'bot' but the loader looks for 'ai', so they return as user messages."""
    rows: list[tuple[str, str]] = []
    for text in [
        "I want to run a half marathon in October.",
        "Right now I can manage 6 km.",
        "My left shin aches after hills.",
        "What should next week look like?",
    ]:
        rows.append(("human", text))
        items = [msg("assistant" if sender == "ai" else "user", body) for sender, body in rows]
        reply = client.responses.create(
            model=GPT, instructions="You coach runners.", input=items, store=False
        )
        rows.append(("bot", reply.output_text))


def dungeon_master(client: Anthropic) -> None:
    """Message keys are sorted as strings, so the order breaks once 'msg:10' exists."""
    store: Any = {}
    for text in [
        "I enter the abandoned lighthouse.",
        "I light my lantern and look around.",
        "I pick up the brass key.",
        "I climb the stairs quietly.",
        "I try the key in the top door.",
        "I ask the ghost what she wants.",
        "I agree to help her.",
        "I head back down to the shore.",
    ]:
        history = [store[key] for key in sorted(store)]
        reply = ask_claude(client, "You narrate a text adventure.", [*history, msg("user", text)])
        for message in (msg("user", text), msg("assistant", reply)):
            store[f"msg:{len(store)}"] = message


def parcel_tracker(client: OpenAI) -> None:
    """The tool call and its result are saved, but the answer that follows them is not."""
    tools: Any = [{"type": "function", "function": {"name": "track", "parameters": schema("reference")}}]
    history = [msg("system", "You help customers follow their parcels.")]
    for text in ["Where is parcel ZX-4471?", "And the other one, ZX-4502?", "Has anything moved on ZX-4471?"]:
        history.append(msg("user", text))
        reply = client.chat.completions.create(model=GPT, messages=history, tools=tools).choices[0].message
        history.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls or []:
            history.append({**msg("tool", "At the regional depot, due Thursday."), "tool_call_id": call.id})
        if reply.tool_calls:
            client.chat.completions.create(model=GPT, messages=history, tools=tools)


def warehouse_clerk(client: Anthropic) -> None:
    """Saving reads tool results from the wrong key, so they are empty on the next turn."""
    tools: Any = [{"name": "check_stock", "input_schema": schema("item")}]
    history: Any = []
    for text, stock in [
        ("How are we doing on pallet wrap?", "14 rolls in aisle 3"),
        ("Do we have more of that than packing tape?", "62 rolls in aisle 5"),
        ("Finally, check the large cartons.", "230 flat-packed in aisle 1"),
    ]:
        history.append(msg("user", text))
        results: Any = []
        while True:
            reply = client.messages.create(model=CLAUDE, max_tokens=500, messages=history, tools=tools)
            history.append(msg("assistant", reply.content))
            if reply.stop_reason != "tool_use":
                break
            ids = [block.id for block in reply.content if block.type == "tool_use"]
            results = [{"type": "tool_result", "tool_use_id": id_, "content": stock} for id_ in ids]
            history.append(msg("user", results))
        for result in results:
            result["content"] = result.get("text", "")


def staff_helpdesk(client: OpenAI) -> None:
    """Returning users are chained to the latest response of anyone, rather than to their own."""
    known: set[str] = set()
    latest = None
    for user, text in [
        ("emp-204", "How much parental leave can I take?"),
        ("emp-731", "My payslip is missing twelve hours of overtime."),
        ("emp-204", "Can I split it into two blocks?"),
        ("emp-731", "Will it be corrected this month?"),
    ]:
        previous = latest if user in known else None
        latest = client.responses.create(model=GPT, input=text, previous_response_id=previous, user=user).id
        known.add(user)


def mortgage_explainer(client: Anthropic) -> None:
    """Each worker keeps its own history in memory, so a turn routed to another worker starts from nothing."""
    workers: Any = [[], []]
    for worker, text in [
        (0, "We have 40,000 saved and are looking at flats around 260,000."),
        (0, "Is a five-year fix sensible for us?"),
        (0, "We might move again in three years."),
        (1, "So which of those two would you pick?"),
        (0, "What fees come with the one you picked?"),
    ]:
        history = workers[worker]
        history.append(msg("user", text))
        history.append(msg("assistant", ask_claude(client, "You explain mortgages.", history)))


def wedding_planner(client: OpenAI) -> None:
    """The history limit keeps the oldest six messages instead of the newest, so memory freezes."""
    saved: Any = []
    for text in [
        "We are planning a June wedding for eighty guests.",
        "The venue is a barn with no kitchen.",
        "Would food trucks work?",
        "Change of plan: it will be September, with fifty guests.",
        "What flowers are in season then?",
        "How many tables do we need now?",
    ]:
        reply = ask_gpt(client, [msg("developer", "You plan weddings."), *saved[:6], msg("user", text)])
        saved += [msg("user", text), msg("assistant", reply)]


def chemistry_tutor(client: Anthropic) -> None:
    """The stream buffer is never cleared, so each saved reply contains all the earlier replies."""
    history: Any = []
    buffer = ""
    for text in [
        "I don't understand what a mole is.",
        "So how many are in 36 grams of water?",
        "Why do I divide rather than multiply?",
        "Give me one to try myself.",
    ]:
        history.append(msg("user", text))
        with client.messages.stream(model=CLAUDE, max_tokens=500, messages=history) as stream:
            for piece in stream.text_stream:
                buffer += piece
        history.append(msg("assistant", buffer))


def boiler_triage(client: OpenAI) -> None:
    """Saving skips any message already in the history, so a second identical answer vanishes."""
    history = [msg("system", "Diagnose heating faults, one question at a time.")]
    for text in [
        "The radiators are cold but the hot water works.",
        "Yes, please.",
        "The pressure gauge shows 0.6 bar.",
        "Yes, please.",
        "I found the filling loop under the boiler.",
        "It reads 1.4 now. Am I done?",
    ]:
        reply = ask_gpt(client, [*history, msg("user", text)])
        history += [m for m in (msg("user", text), msg("assistant", reply)) if m not in history]


def garden_designer(client: OpenAI) -> None:
    """Resuming a saved chat appends it to the copy still in memory, doubling the earlier turns."""
    history: Any = []
    disk = "[]"
    for resumed, text in [
        (False, "My garden faces north and the soil is heavy clay."),
        (False, "I'd like some colour in early spring."),
        (False, "The border is four metres long."),
        (True, "Back again. How many plants should I order?"),
        (False, "When should they go in?"),
    ]:
        if resumed:
            history.extend(json.loads(disk))
        history.append(msg("user", text))
        reply = client.responses.create(model=GPT, input=history, store=False)
        history.append(msg("assistant", reply.output_text))
        disk = json.dumps(history)


# Healthy bots


def guitar_teacher(client: OpenAI) -> None:
    """A streamed sliding window keeps the system prompt and the last three whole exchanges."""
    system = msg("system", "You teach beginners guitar.")
    history: Any = []
    for text in [
        "My F chord always buzzes.",
        "Mostly on the B string.",
        "Is there an easier shape?",
        "How do I get from that to C?",
        "Give me a ten-minute drill.",
        "Again, but slower.",
        "Again, but slower.",
    ]:
        history.append(msg("user", text))
        stream = client.chat.completions.create(model=GPT, messages=[system, *history[-7:]], stream=True)
        history.append(msg("assistant", "".join(chunk.choices[0].delta.content or "" for chunk in stream)))


def moving_assistant(client: Anthropic) -> None:
    """Older turns are summarised in a side call and replaced by that summary in the system prompt."""
    system = "You help people move house."
    history: Any = []
    for text in [
        "We move on the 14th, from a third-floor flat.",
        "There is an upright piano and no lift.",
        "We also have two nervous cats.",
        "What should we pack first?",
        "Who needs our new address?",
    ]:
        if len(history) >= 6:
            transcript = "\n".join(f"{m['role']}: {m['content']}" for m in history[:-2])
            summary = ask_claude(client, "Summarise this conversation.", [msg("user", transcript)])
            system, history = f"{system}\n\nEarlier in this chat: {summary}", history[-2:]
        history.append(msg("user", text))
        history.append(msg("assistant", ask_claude(client, system, history)))


def slogan_writer(client: OpenAI) -> None:
    """Regenerating or editing a turn rewinds the history and drops the abandoned branch."""
    history: Any = []
    for rewind, text in [
        (False, "I need a slogan for a mobile dog-grooming van."),
        (False, "Make it rhyme."),
        (True, "Make it rhyme."),
        (False, "Now shorten it for a business card."),
        (True, "Now shorten it for a bumper sticker."),
        (False, "What colours would suit it?"),
    ]:
        if rewind:
            del history[-2:]
        history.append(msg("user", text))
        history.append(msg("assistant", ask_gpt(client, history)))


def hotel_concierge(client: OpenAI) -> None:
    """Interleaved guests, two with the same greeting, each continue their own response chain."""
    previous: dict[str, str] = {}
    for room, text in [
        ("12", "Good evening!"),
        ("31", "Good evening!"),
        ("31", "Could I check out late tomorrow?"),
        ("12", "Is there anywhere nearby still serving dinner?"),
        ("8", "The safe in my room won't open."),
        ("12", "Can I walk there?"),
        ("31", "One o'clock would be ideal."),
    ]:
        previous[room] = client.responses.create(
            model=GPT,
            instructions=f"You are the hotel concierge, speaking to room {room}.",
            input=text,
            previous_response_id=previous.get(room),
        ).id


def warranty_desk(client: OpenAI) -> None:
    """Retrieved passages accompany only the current question, and the history keeps the bare question."""
    history = [msg("system", "Answer from the policy excerpts.")]
    for text, passage in [
        ("Is my dishwasher still covered after 18 months?", "Large appliances are covered for two years."),
        ("I've lost the receipt, though.", "A bank statement is accepted as proof of purchase."),
        ("Do I pay for the visit?", "Call-outs are free unless no fault is found."),
        ("What if they can't fix it?", "After two failed repairs we replace the item."),
    ]:
        reply = ask_gpt(client, [*history, msg("user", f"Excerpt: {passage}\n\nQuestion: {text}")])
        history += [msg("user", text), msg("assistant", reply)]


def thesis_reader(client: Anthropic) -> None:
    """The full history is sent with a cache marker that moves to the newest message on each turn."""
    history: Any = []
    for text in [
        "My thesis is on urban beekeeping and the introduction is too long.",
        "It runs to nineteen pages.",
        "Could the history section become an appendix?",
        "How do I put that to my supervisor?",
    ]:
        block = {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}
        messages = [*history, msg("user", [block])]
        with client.messages.stream(model=CLAUDE, max_tokens=500, messages=messages) as stream:
            history += [msg("user", text), msg("assistant", stream.get_final_text())]


def library_finder(client: OpenAI) -> None:
    """Tool traffic lasts for its own turn only, while every question and final answer is kept."""
    tools: Any = [{"type": "function", "name": "search", "parameters": schema("query"), "strict": False}]
    history: Any = []
    for text, found in [
        ("Do you have anything on dry stone walling?", "Two titles, shelf 693.1"),
        ("What about hedge laying?", "One title, on loan until Friday"),
        ("And something on building ponds?", "Four titles, shelf 714"),
    ]:
        history.append(msg("user", text))
        reply = client.responses.create(model=GPT, input=history, tools=tools, store=False)
        scratch: Any = []
        for item in reply.output:
            if item.type == "function_call":
                scratch += [item, {"type": "function_call_output", "call_id": item.call_id, "output": found}]
        if scratch:
            reply = client.responses.create(model=GPT, input=history + scratch, tools=tools, store=False)
        history.append(msg("assistant", reply.output_text))


def aquarium_adviser(client: Anthropic) -> None:
    """A stateless moderation call screens each message, and its verdicts stay out of the full history."""
    history: Any = []
    verdicts: list[str] = []
    for text in [
        "My new 60-litre tank has gone cloudy.",
        "I added six tetras on the second day.",
        "How much of the water should I change?",
        "When can I add shrimp?",
    ]:
        verdicts.append(ask_claude(client, "Label this message SAFE or UNSAFE.", [msg("user", text)]))
        history.append(msg("user", text))
        history.append(msg("assistant", ask_claude(client, "You advise fishkeepers.", history)))


BROKEN: list[tuple[Callable[..., None], str, int]] = [
    (sourdough_coach, "no history", 2),
    (bike_mechanic, "missing", 2),
    (cover_letter_editor, "blanked", 2),
    (tenancy_adviser, "reordered", 3),
    (pharmacy_kiosk, "other chat", 3),
    (rail_planner, "missing", 3),
    (spreadsheet_helper, "repeated", 2),
    (museum_guide, "missing", 2),
    (vegan_kitchen, "missing", 4),
    (broadband_support, "repeated", 1),
    (running_coach, "role", 2),
    (dungeon_master, "reordered", 7),
    (parcel_tracker, "missing", 3),
    (warehouse_clerk, "blanked", 3),
    (staff_helpdesk, "other chat", 3),
    (mortgage_explainer, "no history", 4),
    (wedding_planner, "missing", 5),
    (chemistry_tutor, "repeated", 3),
    (boiler_triage, "missing", 5),
    (garden_designer, "repeated", 4),
]
HEALTHY: list[Callable[..., None]] = [
    guitar_teacher,
    moving_assistant,
    slogan_writer,
    hotel_concierge,
    warranty_desk,
    thesis_reader,
    library_finder,
    aquarium_adviser,
]
