"""The smallest N at which the counted player can own every disc.

Such a question is kept as one of MAX_N turns, in which a wipe-out at N is worth MAX_N - N and passes fill the
line up. So here too the highest value is wanted, and an upper bound says that no smaller N will do.
With N=1 to 4 ruled out, the upper bound is 59; a wipe-out at N=5 is worth 59, and so settles the question.
"""
