"""The search for perfect play, in which each side resists. See docs/perfect.md.

A *score* is the discs that the side to move ends with, less 32; the empty squares go to the winner. So the
opponent's score is its negative. Every search is a *test*: is the score above `alpha`? If what a test returns
is above alpha, the score is at least that; otherwise it is at most that.
"""
