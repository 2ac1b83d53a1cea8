"""The checkers behind the notebooks' exercises: one module for each notebook.

A checker has the name of the function that the learner writes, takes that function, and returns a
`Verdict`.
"""

from dlref.exercises.grading import Verdict, grade, sample

__all__ = ["Verdict", "grade", "sample"]
