package breakdown

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// maxAccounts bounds the rows of one kind. Later names share one row.
const maxAccounts = 65_536

// An account is one row. Its bits are fractions where they were compressed.
type account struct {
	Part
	bits    float64
	count   int
	history history // of a field
}

// A ledger is the rows of one kind.
type ledger struct {
	accounts []*account
	byName   map[string]*account
}

func (l *ledger) account(name string) *account {
	a := l.byName[name]
	switch {
	case a != nil:
		return a
	case len(l.accounts) >= maxAccounts && name != Others:
		return l.account(Others)
	case l.byName == nil:
		l.byName = map[string]*account{}
	}
	a = &account{Part: Part{Name: name}}
	l.byName[name], l.accounts = a, append(l.accounts, a)
	return a
}

// whole yields the accounts in units of some bits, the largest first. Those with
// the largest remainders are rounded up, so that they add up to the total.
func (l *ledger) whole(unit float64, total int64) iter.Seq2[*account, int64] {
	type share struct {
		*account
		units     int64
		remainder float64
	}
	var shares []share
	for _, a := range l.accounts {
		if units, remainder := math.Modf(a.bits / unit); a.bits > 0 || a.count > 0 {
			shares, total = append(shares, share{a, int64(units), remainder}), total-int64(units)
		}
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.remainder, a.remainder) })
	for i := range min(total, int64(len(shares))) {
		shares[i].units++
	}
	slices.SortFunc(shares, func(a, b share) int { return cmp.Or(cmp.Compare(b.units, a.units), cmp.Compare(a.Name, b.Name)) })
	return func(yield func(*account, int64) bool) {
		for _, s := range shares {
			if !yield(s.account, s.units) {
				return
			}
		}
	}
}
