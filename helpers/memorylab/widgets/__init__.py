"""The lessons' widgets."""

from memorylab.widgets.agent_lab.widget import AgentLab
from memorylab.widgets.chat_inspector import ChatInspector
from memorylab.widgets.chat_lab.widget import ChatLab
from memorylab.widgets.cost_explorer import CostExplorer
from memorylab.widgets.my_progress import MyProgress
from memorylab.widgets.own_program import OwnProgram
from memorylab.widgets.policy_explorer import PolicyExplorer
from memorylab.widgets.prediction import predict
from memorylab.widgets.quiz import Quiz
from memorylab.widgets.run_command import RunCommand
from memorylab.widgets.search_labs import MissLab, SearchLab
from memorylab.widgets.trace_lab import TraceLab

__all__ = [
    "AgentLab",
    "ChatInspector",
    "ChatLab",
    "CostExplorer",
    "MissLab",
    "MyProgress",
    "OwnProgram",
    "PolicyExplorer",
    "Quiz",
    "RunCommand",
    "SearchLab",
    "TraceLab",
    "predict",
]
