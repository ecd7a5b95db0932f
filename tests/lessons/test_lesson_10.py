"""What lesson 10 says will happen. These assert claims, not wording, so they also run with --live."""

from memorylab.course.counting import count
from memorylab.memory.extraction import extraction_request
from memorylab.widgets import ChatLab


def test_the_cafes_name_needs_a_large_budget_or_a_smaller_summary(lesson):
    lab = lesson.widget(ChatLab).do("say", text="What is my cafe called?")
    assert "Juniper" not in lab.picture["requests"][0]["json"]
    lab.do("set", name="budget", value=1000)
    whole = lab.picture["requests"][0]["json"]
    lab.do("set", name="policy", value="summary").do("ask", turn=lab.picture["turns"][-1]["id"])
    summarised = lab.picture["requests"][0]["json"]
    assert "Juniper" in whole
    assert "Juniper" in summarised
    assert len(summarised) < len(whole) / 2


def test_the_table_of_planted_facts_quotes_the_chat(lesson):
    prose = "".join(line for cell in lesson.notebook["cells"] for line in cell["source"])
    said = [message["content"] for message in lesson["cafe"].messages]
    for fact in lesson["cafe"].questions:
        assert f"| {fact.kind} | {next(text for text in said if fact.word in text)} |" in prose


def test_what_is_sent_separates_the_policies(lesson):
    sent = {name: scores[150].sent for name, scores in lesson["results"].scores.items()}
    assert (sent["no memory"], sent["everything"], sent["relevant"]) == (0, 10, 10)
    assert sent["recent"] < min(sent["summary"], sent["facts"])


def test_a_larger_budget_helps_trimming_and_only_costs_retrieval_more(lesson):
    recent, relevant = (lesson["results"].scores[name] for name in ("recent", "relevant"))
    assert {one.fact.kind for one in recent[150].outcomes if one.sent} == {"late"}
    assert recent[150].sent < recent[450].sent
    assert relevant[150].sent == relevant[450].sent
    assert relevant[150].tokens < relevant[450].tokens


def test_most_of_what_is_sent_is_answered(lesson):
    scores = [lesson["results"].scores[name][150] for name in ("recent", "summary", "facts", "relevant")]
    assert sum(score.answered for score in scores) >= 0.75 * sum(score.sent for score in scores)


def test_the_extractors_overhead_is_all_that_parts_facts_from_recent(lesson):
    scores = {name: by_budget[150] for name, by_budget in lesson["results"].scores.items()}
    assert {name for name in scores if scores[name].helper_tokens} == {"summary", "facts"}
    said = [message for scenario in lesson["results"].scenarios for message in scenario.turns[-1].typed]
    assert scores["facts"].helper_tokens > len(said) * count(extraction_request("Hi")) * 0.9
    assert 0.9 < scores["facts"].chat_tokens / scores["recent"].chat_tokens < 1.1
    assert scores["facts"].tokens > scores["everything"].tokens


def test_a_saved_fact_outlives_the_branch_that_it_came_from(lesson):
    asked = lesson.prediction("abandoned-branch")
    assert asked.choices[asked.outcome]["text"] == "Only “facts”"


def test_searching_by_words_finds_the_old_day_and_not_its_correction(lesson):
    asked = lesson.prediction("party-day")
    assert asked.choices[asked.outcome]["text"] == "Only Friday"


def test_the_starting_policy_scores_as_recent_does(lesson):
    scores = lesson["results"].scores
    assert scores["my_policy"][150].sent == scores["recent"][150].sent
