"""Twenty chatbots with one memory bug each, and twelve healthy ones.

The bots are model-written and model-labelled. BROKEN lists (function, difference, first_wrong_call),
where first_wrong_call counts from 1 and is the first request that is not what it should be.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from anthropic import Anthropic
from benchmarks.cases.bots import CLAUDE, GPT, ask_claude, ask_gpt, msg, schema
from openai import OpenAI


def stream_gpt(client: OpenAI, messages: Any) -> Iterator[str]:
    for chunk in client.chat.completions.create(model=GPT, messages=messages, stream=True):
        if chunk.choices and chunk.choices[0].delta.content:
            yield chunk.choices[0].delta.content


def stream_claude(client: Anthropic, system: str, messages: Any) -> Iterator[str]:
    with client.messages.stream(model=CLAUDE, max_tokens=500, system=system, messages=messages) as stream:
        yield from stream.text_stream


def gpt_agent(client: OpenAI, messages: Any, name: str, run: Callable[[str], str]) -> list[Any]:
    """Run one turn with one tool, and return only the new messages."""
    tools: Any = [{"type": "function", "function": {"name": name, "parameters": schema("query")}}]
    new: list[Any] = []
    while True:
        reply: Any = client.chat.completions.create(model=GPT, messages=[*messages, *new], tools=tools)
        message = reply.choices[0].message
        new.append(message.model_dump(exclude_none=True))
        if not message.tool_calls:
            return new
        for call in message.tool_calls:
            result = run(json.loads(call.function.arguments)["query"])
            new.append({"role": "tool", "tool_call_id": call.id, "content": result})


def claude_agent(
    client: Anthropic, system: str, messages: Any, name: str, run: Callable[[str], str]
) -> list[Any]:
    """Run one turn with one tool, and return only the new messages."""
    tools: Any = [{"name": name, "input_schema": schema("query")}]
    new: list[Any] = []
    while True:
        reply = client.messages.create(
            model=CLAUDE, max_tokens=500, system=system, messages=[*messages, *new], tools=tools
        )
        blocks = [block.model_dump(exclude_none=True) for block in reply.content]
        new.append(msg("assistant", blocks))
        results = [
            {"type": "tool_result", "tool_use_id": block["id"], "content": run(block["input"]["query"])}
            for block in blocks
            if block["type"] == "tool_use"
        ]
        if not results:
            return new
        new.append(msg("user", results))


# Broken bots.


def houseplant_doctor(client: OpenAI) -> None:
    """Streamlit: the guard tests "message" but sets "messages", so each rerun resets to the greeting."""
    state: dict[str, Any] = {}
    for text in [
        "The lower leaves on my monstera are turning yellow.",
        "About twice a week, and the pot has no drainage hole.",
        "Should I repot it now or wait for spring?",
        "What mix would you use for that?",
        "Sorry, which plant do you think we're talking about?",
    ]:
        if "message" not in state:
            state["messages"] = [msg("assistant", "Hello! Tell me what is wrong with your plant.")]
        state["messages"].append(msg("user", text))
        reply = "".join(stream_gpt(client, [msg("system", "You diagnose houseplants."), *state["messages"]]))
        state["messages"].append(msg("assistant", reply))


def visa_guide(client: Anthropic) -> None:
    """Flask: in-place appends do not mark the session modified, so the cookie stays at the first turn."""
    cookie = "{}"
    for text in [
        "I have a Brazilian passport and want to study in Portugal.",
        "It's a two-year master's in Coimbra, starting in September.",
        "My husband would like to come with me.",
        "Could he work while we are there?",
        "How early should the two of us apply?",
    ]:
        session, modified = json.loads(cookie), False
        if "chat" not in session:
            session["chat"], modified = [], True
        session["chat"].append(msg("user", text))
        session["chat"].append(msg("assistant", ask_claude(client, "You explain visas.", session["chat"])))
        if modified:
            cookie = json.dumps(session)


def tax_helper(client: OpenAI) -> None:
    """Exchanges are sorted by a 12-hour clock string, so those after 1 pm jump ahead of earlier ones."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE exchange (at TEXT, question TEXT, answer TEXT)")
    now = datetime(2025, 1, 14, 12, 49, tzinfo=UTC)
    for text in [
        "I started freelancing as an illustrator last May.",
        "I've earned about 18,000 so far, with no other job.",
        "Can I claim for the drawing tablet I bought?",
        "What about part of my rent, since I work from home?",
        "Do I need receipts for all of that?",
        "So how much should I set aside each month?",
    ]:
        messages = [msg("system", "You help sole traders with tax returns.")]
        for question, answer in db.execute("SELECT question, answer FROM exchange ORDER BY at"):
            messages += [msg("user", question), msg("assistant", answer)]
        reply = ask_gpt(client, [*messages, msg("user", text)])
        db.execute("INSERT INTO exchange VALUES (?, ?, ?)", (now.strftime("%I:%M %p"), text, reply))
        now += timedelta(minutes=4)
    db.close()


def car_insurance_claim(client: Anthropic) -> None:
    """The cache's idle timeout is set only when the key is created, so it expires during an active chat."""
    cache: dict[str, tuple[int, list[Any]]] = {}
    for now, text in [
        (0, "Someone reversed into my car at the supermarket."),
        (70, "It was yesterday around six, at the Mill Road branch."),
        (160, "The rear door is dented and won't open properly."),
        (250, "Yes, she gave me her name and her insurer."),
        (330, "Will that affect my no-claims discount?"),
        (400, "Please read back the details I have given you."),
    ]:
        if "claim" not in cache or cache["claim"][0] <= now:
            cache["claim"] = (now + 300, [])
        history = cache["claim"][1]
        history.append(msg("user", text))
        history.append(msg("assistant", ask_claude(client, "You take motor insurance claims.", history)))


def discord_rules_lawyer(client: OpenAI) -> None:
    """Discord: the bot's id is a string and author ids are ints, so its replies go back as the user's."""
    bot_id: Any = "90417"
    channel: list[tuple[int, str]] = []
    for text in [
        "in catan can I build a road through someone else's settlement?",
        "ok so does that break my longest road",
        "what if we end up tied on length",
        "and can I play a knight before rolling?",
    ]:
        channel.append((55102, text))
        messages = [msg("assistant" if author == bot_id else "user", said) for author, said in channel[-30:]]
        channel.append((90417, ask_gpt(client, [msg("system", "You explain board games."), *messages])))


def slack_oncall(client: Anthropic) -> None:
    """Slack: a redelivered event is stored again before the duplicate check stops the second reply."""
    thread: list[Any] = []
    seen: set[str] = set()
    for event, text in [
        ("Ev01", "checkout latency has tripled since the 14:05 deploy"),
        ("Ev02", "CPU is flat but the database pool is maxed out"),
        ("Ev03", "here's the slow one: a join on orders and coupons, 4s per call"),
        ("Ev03", "here's the slow one: a join on orders and coupons, 4s per call"),
        ("Ev04", "should we roll back or add the index live?"),
        ("Ev05", "rolled back, graphs are recovering"),
        ("Ev06", "draft a two-line update for the status page"),
    ]:
        thread.append(msg("user", text))
        if event in seen:
            continue
        seen.add(event)
        thread.append(msg("assistant", ask_claude(client, "You assist the on-call engineer.", thread)))


def gift_finder(client: OpenAI) -> None:
    """New sessions are shallow copies of a template, so every shopper shares one message list."""
    template: dict[str, Any] = {"locale": "en", "messages": []}
    sessions: dict[str, dict[str, Any]] = {}
    for user, text in [
        ("ines", "I need a retirement present for my dad, who loves fishing."),
        ("ines", "Up to eighty pounds, and he has plenty of rods."),
        ("kofi", "Hi, what would a six-year-old dinosaur fan like?"),
        ("ines", "Could that be engraved by Friday?"),
        ("kofi", "Nothing with batteries, please."),
        ("kofi", "Do you gift wrap?"),
    ]:
        history = sessions.setdefault(user, template.copy())["messages"]
        history.append(msg("user", text))
        reply = client.responses.create(
            model=GPT, instructions="You suggest gifts.", input=history, store=False, user=user
        )
        history.append(msg("assistant", reply.output_text))


def bedtime_storyteller(client: OpenAI) -> None:
    """The stream is used up by the display loop, so joining it afterwards stores an empty reply."""
    history = [msg("system", "You make up gentle bedtime stories, a little at a time.")]
    screen: list[str] = []
    for text in [
        "Tell a story about a hedgehog who is scared of puddles.",
        "Give her a friend who can fly.",
        "What was the friend called again?",
        "Now finish it with everyone asleep.",
    ]:
        history.append(msg("user", text))
        stream = stream_gpt(client, history)
        screen.extend(stream)
        history.append(msg("assistant", "".join(stream)))


def interview_coach(client: OpenAI) -> None:
    """Half-migrated to previous_response_id: the local history is still sent on top of the stored one."""
    history: list[Any] = []
    previous: str | None = None
    for text in [
        "I have an interview for a ward manager post on Tuesday.",
        "I've been a senior nurse for six years.",
        "How do I answer the question about handling conflict?",
        "And what should I ask them at the end?",
    ]:
        history.append(msg("user", text))
        reply = client.responses.create(
            model=GPT, instructions="You coach job candidates.", input=history, previous_response_id=previous
        )
        previous = reply.id
        history.append(msg("assistant", reply.output_text))


def knitting_circle(client: OpenAI) -> None:
    """The response id is saved with INSERT OR IGNORE, so every turn continues from the first reply."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE thread (chat INTEGER PRIMARY KEY, response TEXT)")
    for text in [
        "I want to knit my first jumper.",
        "I have nine balls of aran wool and 5 mm needles.",
        "My swatch came out at 16 stitches to 10 cm.",
        "How many should I cast on for a 100 cm chest?",
        "Will I have enough wool for that?",
    ]:
        row = db.execute("SELECT response FROM thread WHERE chat = 1").fetchone()
        for event in client.responses.create(
            model=GPT,
            instructions="You teach knitting.",
            input=text,
            previous_response_id=row[0] if row else None,
            stream=True,
        ):
            if event.type == "response.completed":
                db.execute("INSERT OR IGNORE INTO thread VALUES (1, ?)", (event.response.id,))
    db.close()


def kitchen_renovator(client: Anthropic) -> None:
    """Old turns are summarised and dropped, but the prompt was built at start-up and never gets them."""
    summary = ""
    system = f"You plan kitchen renovations. {summary}".strip()
    history: list[Any] = []
    for text in [
        "Our kitchen is three metres by four, and the budget is 9,000.",
        "The boiler is in the corner and cannot be moved.",
        "We'd love an island if there is room.",
        "Is oak or laminate better for the worktop?",
        "Where would the dishwasher go?",
        "Are we still within the budget I mentioned?",
    ]:
        if len(history) >= 8:
            old = "\n".join(f"{m['role']}: {m['content']}" for m in history[:-2])
            summary = ask_claude(client, "Summarise this chat, keeping every figure.", [msg("user", old)])
            history = history[-2:]
        history.append(msg("user", text))
        history.append(msg("assistant", ask_claude(client, system, history)))


def printer_support(client: OpenAI) -> None:
    """A de-duplication step keyed on role and text drops the user's second genuine "No, still nothing."."""
    history = [msg("system", "You troubleshoot printers, one step at a time.")]
    for text in [
        "My laser printer shows as offline on the laptop.",
        "No, still nothing.",
        "I restarted the router and the printer's light is blue.",
        "No, still nothing.",
        "It does print from my phone, oddly.",
        "Which of those steps is worth trying again?",
    ]:
        history.append(msg("user", text))
        unique = list({(m["role"], m["content"]): m for m in history}.values())
        history.append(msg("assistant", ask_gpt(client, unique)))


def pension_desk(client: Anthropic) -> None:
    """History lives in process memory, and the load balancer sends some turns to a second worker."""
    workers: list[dict[str, list[Any]]] = [{}, {}]
    for worker, text in [
        (0, "I'm 52 and have three old workplace pensions."),
        (0, "The biggest is worth about 61,000."),
        (1, "Would it make sense to combine them?"),
        (0, "One of them has a guaranteed annuity rate."),
        (1, "What would I lose by moving that one?"),
        (0, "Can you list the next steps for me?"),
    ]:
        history = workers[worker].setdefault("member-204", [])
        history.append(msg("user", text))
        history.append(msg("assistant", "".join(stream_claude(client, "You explain pensions.", history))))


def flat_hunter(client: Anthropic) -> None:
    """The saver reads "text" from tool results, whose field is "content", so past results reload empty."""
    listings = iter(["Elm Court, 1,150", "Dock Street, 1,275", "Park Row, 1,090", "Kiln Lane, 1,200"])

    def search(query: str) -> str:
        return f"Best match for '{query}': {next(listings)} a month, available now."

    def save(block: Any) -> Any:
        if block["type"] == "tool_result":
            return {**block, "content": block.get("text", "")}
        return block

    history: list[Any] = []
    for text in [
        "Find me a one-bedroom flat near Leeds station.",
        "Is there anything with a balcony?",
        "I also need somewhere that allows cats.",
        "Which of those was the cheapest?",
    ]:
        history.append(msg("user", text))
        for new in claude_agent(client, "You help people rent flats.", history, "search_listings", search):
            history.append(msg(new["role"], [save(block) for block in new["content"]]))


def sales_analyst(client: OpenAI) -> None:
    """A graph node returns the whole state to a reducer that appends, so the history doubles each turn."""
    figures = iter([48210, 51975, 12440, 9310])
    system = msg("system", "You answer questions from the sales database.")

    def query(question: str) -> str:
        return json.dumps({"query": question, "total": next(figures)})

    def node(messages: list[Any]) -> list[Any]:
        return messages + gpt_agent(client, [system, *messages], "run_report", query)

    state: list[Any] = []
    for text in [
        "What was our revenue in March?",
        "And for the same month last year?",
        "How much of it came from Scotland?",
        "Now leave out the wholesale accounts.",
    ]:
        state = [*state, msg("user", text)]
        state = state + node(state)


def spanish_partner(client: OpenAI) -> None:
    """Chats are saved with human/ai labels, and reopening one maps the unrecognised "ai" to the user role."""
    history: list[Any] = []
    for sitting in [
        ["Hola, quiero practicar para mi viaje a Sevilla.", "Voy en abril con mi hermana.", "¿Y el clima?"],
        ["Ya estoy de vuelta. ¿Seguimos?", "¿Cómo pido la cuenta en un bar?", "Corrige mis errores de hoy."],
    ]:
        disk = json.dumps([["human" if m["role"] == "user" else "ai", m["content"]] for m in history])
        roles = {"human": "user", "bot": "assistant"}
        history = [msg(roles.get(kind, "user"), said) for kind, said in json.loads(disk)]
        for text in sitting:
            history.append(msg("user", text))
            reply = client.responses.create(model=GPT, instructions="Chat in easy Spanish.", input=history)
            history.append(msg("assistant", reply.output_text))


def family_historian(client: Anthropic) -> None:
    """The budget trimmer fills up from the oldest exchange, so it is the newest ones that get cut."""
    exchanges: list[tuple[str, str]] = []
    for text in [
        "I'm tracing my great-grandmother, Ada Whitlock, born around 1891.",
        "The 1911 census has her as a servant in Halifax.",
        "I can't find a marriage record for her anywhere.",
        "My aunt thinks she sailed to Canada after the war.",
        "There is an A. Whitelock on a 1920 passenger list to Quebec.",
        "How can I tell whether that passenger is her?",
        "Which archive should I write to about that ship?",
    ]:
        messages: list[Any] = []
        words = 0
        for question, answer in exchanges:
            words += len(question.split()) + len(answer.split())
            if words > 130:
                break
            messages += [msg("user", question), msg("assistant", answer)]
        reply = ask_claude(client, "You help with family history.", [*messages, msg("user", text)])
        exchanges.append((text, reply))


def vet_reception(client: OpenAI) -> None:
    """Keys are scanned by prefix with no separator, so owner 4 also loads the messages of owner 41."""
    store: dict[str, Any] = {}
    for owner, text in [
        (41, "My spaniel Bruno has been limping since Sunday."),
        (4, "I'd like to book vaccinations for two kittens."),
        (41, "It's the front left paw, and he keeps licking it."),
        (4, "They are nine weeks old."),
        (41, "Could someone see him this afternoon?"),
        (4, "Can they be microchipped on the same visit?"),
    ]:
        store[f"chat:{owner}:{len(store)}"] = msg("user", text)
        history = [message for key, message in store.items() if key.startswith(f"chat:{owner}")]
        reply = ask_gpt(client, [msg("system", "You are the receptionist at a vet's."), *history])
        store[f"chat:{owner}:{len(store)}"] = msg("assistant", reply)


def camping_outfitter(client: Anthropic) -> None:
    """The latest page of exchanges is fetched newest first and never turned the right way round."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE turn (id INTEGER PRIMARY KEY, question TEXT, answer TEXT)")
    for text in [
        "I need a tent for two adults and a large dog.",
        "Actually make that three adults, as my brother is coming.",
        "We're going to Skye in October.",
        "Change of plan: it'll be June instead.",
        "So which sleeping bags do we need?",
    ]:
        rows = db.execute("SELECT question, answer FROM turn ORDER BY id DESC LIMIT 20").fetchall()
        messages = [m for asked, said in rows for m in (msg("user", asked), msg("assistant", said))]
        reply = "".join(stream_claude(client, "You sell camping gear.", [*messages, msg("user", text)]))
        db.execute("INSERT INTO turn (question, answer) VALUES (?, ?)", (text, reply))
    db.close()


def cinema_box_office(client: OpenAI) -> None:
    """The tool branch returns before the line that saves the reply, so final answers are never stored."""
    tools: Any = [{"type": "function", "name": "showtimes", "parameters": schema("query"), "strict": False}]
    times = iter(["17:40 and 20:15", "11:00 and 13:30", "18:05 only", "19:20 and 21:45"])
    history: list[Any] = []

    def ask() -> Any:
        return client.responses.create(
            model=GPT, instructions="You sell cinema tickets.", input=history, tools=tools
        )

    def answer(text: str) -> str:
        history.append(msg("user", text))
        reply = ask()
        if (call := reply.output[0]).type == "function_call":
            history.append(call.model_dump(exclude_none=True))
            history.append({"type": "function_call_output", "call_id": call.call_id, "output": next(times)})
            return str(ask().output_text)
        history.append(msg("assistant", reply.output_text))
        return str(reply.output_text)

    for text in [
        "What's showing on Saturday evening?",
        "Anything earlier that would suit a nine-year-old?",
        "Is the one you recommended shown with subtitles?",
        "What about Sunday night instead?",
    ]:
        answer(text)


# Healthy bots.


def chess_coach(client: OpenAI) -> None:
    """Keeps the opening exchange, which states the goal, and the two latest exchanges."""
    history: list[Any] = []
    for text in [
        "I'm rated 1100 and want to reach 1400 by the summer.",
        "I usually open with the Italian Game.",
        "I keep losing on time in rapid games.",
        "Are puzzles better than playing more?",
        "Which endgames should I learn first?",
        "How should I review a lost game?",
        "Put that into a weekly routine for me.",
    ]:
        kept = history[:2] + history[2:][-4:]
        reply = "".join(stream_gpt(client, [msg("system", "You coach chess."), *kept, msg("user", text)]))
        history += [msg("user", text), msg("assistant", reply)]


def baby_sleep_adviser(client: Anthropic) -> None:
    """Drops the oldest whole exchanges until the request fits a size budget."""
    history: list[Any] = []
    for text in [
        "Our seven-month-old wakes every two hours.",
        "She naps three times a day.",
        (
            "A typical evening is dinner at five, a bath at six, then a feed and a story in a dark room. "
            "She falls asleep on me by seven, but wakes as soon as I put her down, and we start all over."
        ),
        "Could it be teething?",
        "Should we drop the last nap?",
        "Thanks.",
        "How long before we see a change?",
    ]:
        history.append(msg("user", text))
        while len(history) > 1 and sum(len(m["content"]) for m in history) > 700:
            del history[:2]
        history.append(msg("assistant", ask_claude(client, "You advise on infant sleep.", history)))


def novel_companion(client: OpenAI) -> None:
    """Folds older turns into a rolling summary that is sent in the system prompt."""
    summary = ""
    history: list[Any] = []
    for text in [
        "My novel is about a lighthouse keeper who starts getting letters from 1962.",
        "Her name is Morag and she distrusts everyone.",
        "The letters come from the previous keeper's son.",
        "I need a twist for the midpoint.",
        "Too dark. Something more bittersweet?",
        "How could I foreshadow that in chapter two?",
        "Should the ending explain the letters?",
        "Suggest three titles.",
    ]:
        if len(history) >= 8:
            old = "\n".join(f"{m['role']}: {m['content']}" for m in history[:-2])
            summary = ask_gpt(client, [msg("user", f"Update the notes.\nNotes: {summary}\nChat:\n{old}")])
            history = history[-2:]
        system = "You help plot novels." + (f"\nNotes so far: {summary}" if summary else "")
        history.append(msg("user", text))
        history.append(msg("assistant", ask_gpt(client, [msg("system", system), *history])))


def ferry_desk(client: OpenAI) -> None:
    """Leaves history on the server and chains every call, tool results included, by response id."""
    tools: Any = [{"type": "function", "name": "sailings", "parameters": schema("query"), "strict": False}]
    previous: str | None = None
    for number, text in enumerate(
        [
            "When is the first ferry to Mull on Friday?",
            "Is there space for a camper van?",
            "And coming back on Monday afternoon?",
            "What would the return fare be?",
        ]
    ):
        items: Any = [msg("user", text)]
        while items:
            reply = client.responses.create(
                model=GPT,
                instructions="You book ferries.",
                input=items,
                tools=tools,
                previous_response_id=previous,
            )
            previous = reply.id
            result = json.dumps({"departs": f"{7 + 3 * number}:25", "spaces": 12 - number, "fare": 46})
            items = [
                {"type": "function_call_output", "call_id": item.call_id, "output": result}
                for item in reply.output
                if item.type == "function_call"
            ]


def gym_front_desk(client: Anthropic) -> None:
    """Serves three members in one process, each with a separate history; two open with the same words."""
    chats: dict[str, list[Any]] = {}
    for member, text in [
        ("ana", "Hi"),
        ("ben", "Hi"),
        ("ana", "Can I freeze my membership while I'm abroad?"),
        ("cho", "Is the pool open on the bank holiday?"),
        ("ben", "I left a blue jacket in the changing room."),
        ("ana", "It would be for six weeks, from the third."),
        ("cho", "And can I bring a guest?"),
        ("ben", "It was last night, around eight."),
    ]:
        history = chats.setdefault(member, [])
        history.append(msg("user", text))
        history.append(msg("assistant", "".join(stream_claude(client, "You run a gym's desk.", history))))


def speech_writer(client: OpenAI) -> None:
    """The user can regenerate the last reply or edit the last message; the discarded branch is dropped."""
    history = [msg("system", "You help write speeches.")]
    for action, text in [
        ("send", "I'm giving a toast at my mum's seventieth."),
        ("send", "She taught geography for thirty years and is always lost."),
        ("regenerate", ""),
        ("send", "Keep it under five minutes."),
        ("edit", "Keep it under two minutes, and mention her allotment."),
        ("send", "Now give me a closing line."),
    ]:
        if action != "send":
            history.pop()
        if action == "edit":
            history.pop()
        if text:
            history.append(msg("user", text))
        history.append(msg("assistant", ask_gpt(client, history)))


def log_investigator(client: OpenAI) -> None:
    """Replaces bulky tool results with a marker once they are more than one turn old."""

    def search(query: str) -> str:
        return "\n".join(f"02:{10 + n} worker-{n} WARN retry {n} while handling '{query}'" for n in range(8))

    history = [msg("system", "You investigate server logs.")]
    for text in [
        "Why did the nightly export fail?",
        "Check whether the disk filled up.",
        "Did it happen last week as well?",
        "Look for timeouts from the storage service.",
        "What should we alert on in future?",
    ]:
        for old in [m for m in history if m["role"] == "tool"][:-1]:
            old["content"] = "[Old tool output cleared to save space]"
        history.append(msg("user", text))
        history += gpt_agent(client, history, "search_logs", search)


def handbook_assistant(client: Anthropic) -> None:
    """Adds retrieved passages to the current question only, and stores the bare question."""
    history: list[Any] = []
    for text, passage in [
        ("How much holiday do I get?", "Full-time staff receive 26 days a year plus public holidays."),
        ("Can I carry some over?", "Up to five unused days may be carried over until 31 March."),
        ("What if I'm ill while I'm away?", "Certified sickness during leave is credited back."),
        ("Who signs that off?", "Line managers approve leave changes in the staff portal."),
        ("Does any of this change if I go part time?", "Part-time entitlement is calculated pro rata."),
    ]:
        prompt = f"<handbook>\n{passage}\n</handbook>\n\nQuestion: {text}"
        reply = ask_claude(client, "You answer from the staff handbook.", [*history, msg("user", prompt)])
        history += [msg("user", text), msg("assistant", reply)]


def telegram_handyman(client: OpenAI) -> None:
    """Streams from a server-side thread, and starts a fresh one when the user sends /new."""
    previous: str | None = None
    for text in [
        "My bathroom tap drips all night.",
        "It's a mixer with a single lever.",
        "Which size of cartridge do I buy?",
        "/new",
        "How do I hang a heavy mirror on plasterboard?",
        "It weighs about fourteen kilos.",
        "What if I can't find a stud?",
    ]:
        if text == "/new":
            previous = None
            continue
        for event in client.responses.create(
            model=GPT, instructions="Give DIY advice.", input=text, previous_response_id=previous, stream=True
        ):
            if event.type == "response.completed":
                previous = event.response.id


def wine_merchant(client: Anthropic) -> None:
    """Keeps everything, with a prompt-cache marker on the newest message and a clock in the system prompt."""
    stock = iter(["Rioja Reserva, 16.50", "Picpoul, 11.00", "Cremant de Loire, 14.25", "Tawny port, 19.00"])
    history: list[Any] = []
    for minute, text in enumerate(
        [
            "I need a red to go with roast lamb.",
            "Two of the guests only drink white.",
            "Something fizzy to start, but not champagne prices.",
            "And one bottle for the cheese.",
        ]
    ):
        marked = msg("user", [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}])
        system = f"You are a wine merchant. The time is 17:{10 + 2 * minute}."
        new = claude_agent(client, system, [*history, marked], "check_stock", lambda _: next(stock))
        history += [msg("user", text), *new]


def bank_chat(client: OpenAI) -> None:
    """Masks long numbers before sending or storing, and screens each message in a separate stateless call."""
    history = [msg("system", "You are a bank's support assistant.")]
    for raw in [
        "There's a payment on my card that I don't recognise.",
        "The card is 4111111111111111 and the amount was 39.99.",
        "Please freeze it for now.",
        "Will my direct debits from account 12345678 still go out?",
        "How long does a replacement take?",
    ]:
        text = re.sub(r"\d{8,}", "[number hidden]", raw)
        ask_gpt(client, [msg("system", "Label this message's urgency for our dashboard."), msg("user", text)])
        history.append(msg("user", text))
        history.append(msg("assistant", ask_gpt(client, history)))


def sms_bin_collections(client: OpenAI) -> None:
    """Renders the last three exchanges as a transcript inside one prompt."""
    lines: list[str] = []
    for text in [
        "When is my recycling collected? I'm on Alder Close.",
        "They missed it last week",
        "Can I leave extra bags next to the bin?",
        "What about an old mattress",
        "How much does that cost?",
        "Ok book it for the next free slot",
    ]:
        prompt = "\n".join([*lines[-6:], f"Resident: {text}", "Council:"])
        reply = client.responses.create(model=GPT, instructions="Answer waste queries by SMS.", input=prompt)
        lines += [f"Resident: {text}", f"Council: {reply.output_text}"]


BROKEN: list[tuple[Callable[..., None], str, int]] = [
    (houseplant_doctor, "no history", 2),
    (visa_guide, "missing", 3),
    (tax_helper, "reordered", 5),
    (car_insurance_claim, "no history", 5),
    (discord_rules_lawyer, "role", 2),
    (slack_oncall, "repeated", 4),
    (gift_finder, "other chat", 3),
    (bedtime_storyteller, "blanked", 2),
    (interview_coach, "repeated", 2),
    (knitting_circle, "missing", 3),
    (kitchen_renovator, "missing", 6),
    (printer_support, "missing", 4),
    (pension_desk, "no history", 3),
    (flat_hunter, "blanked", 3),
    (sales_analyst, "repeated", 3),
    (spanish_partner, "role", 4),
    (family_historian, "missing", 5),
    (vet_reception, "other chat", 2),
    (camping_outfitter, "reordered", 3),
    (cinema_box_office, "missing", 3),
]
HEALTHY: list[Callable[..., None]] = [
    chess_coach,
    baby_sleep_adviser,
    novel_companion,
    ferry_desk,
    gym_front_desk,
    speech_writer,
    log_investigator,
    handbook_assistant,
    telegram_handyman,
    wine_merchant,
    bank_chat,
    sms_bin_collections,
]
