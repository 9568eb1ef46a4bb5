package browse

import (
	"cmp"
	"slices"
	"testing"
)

func TestAPlotOfMillionsOfPacketsKeepsItsSpikeAndItsDetail(t *testing.T) {
	var s series
	for i := range 3_000_000 {
		if s.add(PlotPoint{Index: i, Value: float64(i % 7)}); i == 12_345 {
			s.add(PlotPoint{Index: i, Value: 255})
		}
	}
	top := slices.MaxFunc(s.points, func(a, b PlotPoint) int { return cmp.Compare(a.Value, b.Value) })
	firstHalf := slices.IndexFunc(s.points, func(p PlotPoint) bool { return p.Index > 1_500_000 })
	if len(s.points) > maxPlotPoints || firstHalf < 500 || top.Index != 12_345 {
		t.Errorf("%d points, %d in the first half, the highest at packet %d", len(s.points), firstHalf, top.Index)
	}
}
