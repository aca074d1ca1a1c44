"""Finite automata: compiled into networks, extracted from them, and proved equal to them."""

from rnnproofs.automata.automaton import Automaton, compile_automaton
from rnnproofs.automata.extraction import extract_automaton
from rnnproofs.automata.proof import Agreement, prove_automaton

__all__ = ["Agreement", "Automaton", "compile_automaton", "extract_automaton", "prove_automaton"]
