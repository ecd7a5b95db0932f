"""The course asks no more of a learner than it says: in minutes, and in names of ours."""

import re
from functools import cache

import pytest

from lesson_measures import main_line, minutes, names, names_in
from memorylab.course.lessons import lessons

PART_ONE, COURSE = range(6), range(len(lessons()))
names_of = cache(names)


def stated(number):
    last = main_line(number)[0]["source"].strip().splitlines()[-1]
    return int(re.fullmatch(r"\*About (\d+) minutes, without Deeper\.\*", last)[1])


@pytest.mark.parametrize("number", COURSE)
def test_a_lesson_states_its_time_to_the_nearest_five_minutes(number):
    assert stated(number) == 5 * round(minutes(number) / 5), minutes(number)
    assert stated(number) <= (45 if number in (11, 13) else 35)


def test_part_one_takes_about_two_hours():
    assert sum(map(stated, PART_ONE)) == pytest.approx(120, abs=5)


@pytest.mark.parametrize(("numbers", "most"), [(PART_ONE, 12), (COURSE, 30)])
def test_the_main_line_uses_few_of_our_names(numbers, most):
    used = set().union(*map(names_of, numbers))
    assert len(used) <= most, sorted(used)


def test_methods_and_attributes_are_counted_and_pythons_own_are_not():
    code = """
import memorylab
from memorylab import stories, user as said
bot = memorylab.Bot(*memorylab.connect())
def size(who):
    return who.count([said(stories.ONIONS.upper())]) + [].count(1) + len(who.system)
size(bot)
"""
    assert names_in([code]) == {"user", "Bot", "connect", "ONIONS", "Bot.count", "Bot.system"}
