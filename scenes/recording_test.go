package scenes_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bitlens/assets/prereq"
	"bitlens/scenes"
)

func TestFootballIsReadExactly(t *testing.T) {
	data, err := os.ReadFile(prereq.Corpus(t, "traces/football.csv"))
	if err != nil {
		t.Fatal(err)
	}
	s := read(t, string(data))
	info := s.Info()
	if info.Entities != 21 || info.Frames != 195 || !info.Untimed || info.FPS != 20 || len(info.Notes) > 0 || !slices.Contains(info.Extra, "dx") {
		t.Fatalf("got %+v", info)
	}
	rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		frame, _ := strconv.Atoi(row[1])
		x, _ := strconv.ParseFloat(row[2], 64)
		y, _ := strconv.ParseFloat(row[3], 64)
		state, e := frameOf(s, frame), slices.Index(info.IDs, row[0])
		if !state.Live[e] || state.Jumped[e] || state.Columns[scenes.X][e] != x || state.Columns[scenes.Y][e] != y {
			t.Fatalf("row %v: live %v, jumped %v, %v", row[:4], state.Live[e], state.Jumped[e], valuesOf(state, e))
		}
	}
}

// shooterLog is ten seconds of 64 players running on XZ at 6 units a second,
// as Unity prints them. Player p respawns on frame 100 + 7p.
func shooterLog() (header string, rows []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for p := range 64 {
		x, z, facing, health := 80*random.Float64()-40, 80*random.Float64()-40, 6*random.Float64(), 35
		for frame := range 600 {
			facing += 0.01
			x, z = x+0.1*math.Cos(facing), z+0.1*math.Sin(facing)
			if frame == 100+7*p {
				x, health = x-math.Copysign(10+float64(p), x), 100
			}
			hop := max(0, math.Sin(float64(frame+p)/10))
			rows = append(rows, fmt.Sprintf("%.4f,%d,(%.2f, %.2f, %.2f),%d", 12+float64(frame)/60, p, x, hop, z, health))
		}
	}
	return "Time,Player,Position,Health\n", rows
}

func TestAShooterLogKeepsItsAxesAndFindsItsRespawns(t *testing.T) {
	header, rows := shooterLog()
	s := read(t, header+strings.Join(rows, "\n"))
	info := s.Info()
	if info.Entities != 64 || info.Frames != 600 || info.FPS != 60 || info.Ground != [2]scenes.Column{scenes.X, scenes.Z} || info.Rounding[scenes.Z] != 0.01 {
		t.Fatalf("got %+v", info)
	}
	expectNote(t, s, "xz")
	for frame := range info.Frames {
		state := frameOf(s, frame)
		for p := range 64 {
			v, respawn := valuesOf(state, p), 100+7*p
			if !state.Live[p] || state.Jumped[p] != (frame == respawn) || !near(v[scenes.Speed], 6, 1) || (v[scenes.FirstExtra] == 100) != (frame >= respawn) {
				t.Fatalf("frame %d, player %d: live %v, jumped %v, %v", frame, p, state.Live[p], state.Jumped[p], v)
			}
		}
	}
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(rows), reflect.Swapper(rows))
	sameMotion(t, read(t, header+strings.Join(rows, "\n")), s)
}

func TestAKickIsNotATeleport(t *testing.T) {
	s := read(t, "t,x,y\n0,0,0\n1,0.1,0\n2,0.2,0\n3,10,0\n4,18,0\n5,24,0\n6,300,0\n7,301,0\n")
	expect(t, s, "0: 0[0.1] | 1: 0[0.1] | 2: 0[0.1] | 3: 0[9.8] | 4: 0[8] | 5: 0[6] | 6: 0*[1] | 7: 0[1]", scenes.VX)
}

func TestEntitiesComeAndGo(t *testing.T) {
	text := "t,id,x,y\n1,b,0,0\n2,b,1,0\n5,b,50,0\n6,b,52,0\n"
	for second := range 8 {
		text += fmt.Sprintf("%d,a,0,0\n", second)
	}
	expect(t, read(t, text), "0: a[0] | 1: a[0] b[1] | 2: a[0] b[1] | 3: a[0] | 4: a[0] | 5: a[0] b*[2] | 6: a[0] b[2] | 7: a[0]", scenes.VX)
}

func TestEntitiesOnTheirOwnClocksDoNotFlicker(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	steps := []func() float64{
		func() float64 { return 1.0 / 60 },
		func() float64 { return 0.1 },
		func() float64 { return 0.02 + 0.03*random.Float64() },
		func() float64 { return 0.05 * random.ExpFloat64() },
	}
	var r scenes.Recording
	for e, step := range steps {
		for at := step(); at < 12; at += step() {
			r.Add(at, strconv.Itoa(e), "x", at)
		}
	}
	s, err := r.Source()
	if err != nil {
		t.Fatal(err)
	}
	for frame := range s.Info().Frames {
		state := frameOf(s, frame)
		if at := s.Time(frame); at > 1 && at < 11 && (slices.Contains(state.Live, false) || slices.Contains(state.Jumped, true)) {
			t.Fatalf("at %g: live %v, jumped %v", at, state.Live, state.Jumped)
		}
	}
}

func TestRowsStampedOneByOneShareAFrame(t *testing.T) {
	s := read(t, "t,id,x,y\n0,a,1,0\n0.001,b,2,0\n0.1,a,3,0\n0.102,b,4,0\n")
	expect(t, s, "0: a[1] b[2] | 0.1: a[3] b[4]", scenes.X)
}

func TestABlankHoldsTheLastValue(t *testing.T) {
	s := read(t, "t,id,x,y,hp\n0,a,1,2,\n1,a,,3,7\n2,a,NaN,,\n")
	expect(t, s, "0: a[1 2 0] | 1: a[1 3 7] | 2: a[1 3 7]", scenes.X, scenes.Y, scenes.FirstExtra)
	expectNote(t, s, "line 4: x is NaN")
}

func TestHeadingIsDerivedOnTheGroundAndHeldAtRest(t *testing.T) {
	const text = "t,x,y,z\n0,0,0,0\n1,0,0,2\n2,0,0,2\n"
	columns := []scenes.Column{scenes.Speed, scenes.Heading, scenes.QY, scenes.QW, scenes.SX}
	const turned = "90 -0.707107 0.707107 1]"
	expect(t, read(t, text), "0: 0[2 "+turned+" | 1: 0[2 "+turned+" | 2: 0[0 "+turned, columns...)
	expect(t, readWith(t, text, scenes.TraceOptions{Ground: "xy"}), "0: 0[0 2] | 1: 0[0 2] | 2: 0[0 0]", scenes.Heading, scenes.VZ)
}

func TestLoggedMotionIsNotDerivedAgain(t *testing.T) {
	s := read(t, "t,x,y,vel_x,vel_y,heading,rot_x,rot_y,rot_z\n0,0,0,3,4,-90,0,45,0\n")
	expect(t, s, "0: 0[3 5 270 0.382683]", scenes.VX, scenes.Speed, scenes.Heading, scenes.QY)
	if !slices.Contains(s.Info().Extra, "rot_y") {
		t.Errorf("Euler angles are not among the extras %v", s.Info().Extra)
	}
}

func TestFrameNumbersTakeTheGivenRate(t *testing.T) {
	const text = "tick,x,y\n30,0,0\n33,1,0\n36,2,0\n"
	expect(t, read(t, text), "0: 0[20] | 0.05: 0[20] | 0.1: 0[20]", scenes.VX)
	s := readWith(t, text, scenes.TraceOptions{FPS: 30})
	expect(t, s, "0: 0[10] | 0.1: 0[10] | 0.2: 0[10]", scenes.VX)
	if info := s.Info(); info.Untimed || info.FPS != 10 {
		t.Errorf("got %+v", info)
	}
}

func TestPositionIsIntegratedWhenThereIsNone(t *testing.T) {
	s := read(t, "n,time,src,dst,speed,heading,error\n1,0,,,2,90,\n2,1,,,3,180,\n3,2,,,0,0,\n")
	expect(t, s, "0: 0[0 0] | 1: 0[0 2] | 2: 0[-3 2]", scenes.X, scenes.Y)
}

func TestARecordingStopsAtItsLimit(t *testing.T) {
	var r scenes.Recording
	for c := range 200 {
		r.Add(0, "a", fmt.Sprint("extra", c), 1)
	}
	for i := range 500_000 {
		r.Tick(float64(i))
	}
	if _, err := r.Source(); err == nil || !strings.Contains(err.Error(), "limit of 100000000 values") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkReadTrace(b *testing.B) {
	header, rows := shooterLog()
	text := header + strings.Join(rows, "\n")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		read(b, text)
	}
}
