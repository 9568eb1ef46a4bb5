package schema

import (
	"errors"
	"math"
)

// eval computes the value from those of the fields, indexed by their slots.
func (e *Expr) eval(values []int64) (int64, error) {
	if e.X == nil {
		if e.slot != 0 {
			return values[e.slot], nil
		}
		return e.Value, nil
	}
	x, err := e.X.eval(values)
	switch {
	case err != nil:
		return 0, err
	case e.Y == nil && e.real:
		return int64(math.Float64bits(-e.X.float(x))), nil
	case e.Y == nil:
		return unary(e.Op, x), nil
	case e.Op == "&&" && x == 0, e.Op == "||" && x != 0:
		return truth(x != 0), nil
	}
	y, err := e.Y.eval(values)
	if err != nil {
		return 0, err
	}
	if e.X.real || e.Y.real {
		return e.evalReals(e.X.float(x), e.Y.float(y)), nil
	}
	return binary(e.Op, x, y)
}

// float returns the number that a value of e stands for.
func (e *Expr) float(v int64) float64 {
	if e.real {
		return math.Float64frombits(uint64(v))
	}
	return float64(v)
}

func (e *Expr) evalReals(x, y float64) int64 {
	if !e.real {
		return truth(compare(e.Op, x, y))
	}
	return int64(math.Float64bits(arithmetic(e.Op, x, y)))
}

func arithmetic(op string, x, y float64) float64 {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	case "/":
		return x / y
	}
	return math.Mod(x, y)
}

func unary(op string, x int64) int64 {
	switch op {
	case "-":
		return -x
	case "^":
		return ^x
	}
	return truth(x == 0)
}

var (
	errDivide = errors.New("divides by zero")
	errShift  = errors.New("shifts by less than 0 or more than 63")
)

func binary(op string, x, y int64) (int64, error) {
	switch {
	case (op == "/" || op == "%") && y == 0:
		return 0, errDivide
	case (op == "<<" || op == ">>") && uint64(y) > 63:
		return 0, errShift
	}
	switch op {
	case "+":
		return x + y, nil
	case "-":
		return x - y, nil
	case "*":
		return x * y, nil
	case "/":
		return x / y, nil
	case "%":
		return x % y, nil
	case "&":
		return x & y, nil
	case "|":
		return x | y, nil
	case "^":
		return x ^ y, nil
	case "&^":
		return x &^ y, nil
	case "<<":
		return x << y, nil
	case ">>":
		return x >> y, nil
	case "&&":
		return truth(x != 0 && y != 0), nil
	case "||":
		return truth(x != 0 || y != 0), nil
	}
	return truth(compare(op, x, y)), nil
}

func compare[T int64 | float64 | string](op string, x, y T) bool {
	switch op {
	case "==":
		return x == y
	case "!=":
		return x != y
	case "<":
		return x < y
	case "<=":
		return x <= y
	case ">":
		return x > y
	}
	return x >= y
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
