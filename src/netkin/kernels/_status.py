"""What a kernel reports about each matrix of a stack."""

OK = 0
NOT_FINITE = 1
DIAGONAL_NOT_POSITIVE = 2
NOT_SYMMETRIC = 3
NOT_POSITIVE_DEFINITE = 4
NOT_CONVERGED = 5
