package ui

import (
	"fmt"
	"maps"
	"slices"

	"fixpoint/internal/deploy/store"
)

// The size of a chart's drawing, and the room around its points.
const chartWidth, chartHeight, chartMargin = 300, 64, 7

// A chart is one line of readings, in the order in which they were taken.
type chart struct {
	Name, Summary string
	Points        []point
}

type point struct {
	X, Y        float64
	Tone, Label string
}

// chartsOf returns one of the gate as a whole, and one for each metric.
func chartsOf(readings []*store.Reading) (charts []chart) {
	if len(readings) == 0 {
		return nil
	}
	names, healthy := map[string]bool{}, 0
	for _, reading := range readings {
		for name := range reading.Values {
			names[name] = true
		}
		if reading.Problem == "" {
			healthy++
		}
	}
	gate := draw("Health gate", readings, func(r *store.Reading) (float64, bool) { return float64(1 - min(len(r.Problem), 1)), true })
	gate.Summary = fmt.Sprintf("%d of %d readings healthy", healthy, len(readings))
	charts = append(charts, gate)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		charts = append(charts, draw(name, readings, func(r *store.Reading) (float64, bool) {
			n, ok := r.Values[name]
			return n, ok
		}))
	}
	return charts
}

func draw(name string, readings []*store.Reading, valueOf func(*store.Reading) (float64, bool)) chart {
	c := chart{Name: name}
	var values []float64
	for i, reading := range readings {
		n, ok := valueOf(reading)
		if !ok {
			continue
		}
		p := point{X: chartMargin + (float64(i)+0.5)*(chartWidth-2*chartMargin)/float64(len(readings)), Tone: "ok"}
		p.Label = fmt.Sprintf("%s UTC, %s: %.4g", reading.Time.Format("15:04:05"), reading.Stage, n)
		if reading.Problem != "" {
			p.Tone, p.Label = "failed", p.Label+"; "+reading.Problem
		}
		c.Points, values = append(c.Points, p), append(values, n)
	}
	low, high := slices.Min(values), slices.Max(values)
	for i, n := range values {
		c.Points[i].Y = chartHeight / 2
		if high > low {
			c.Points[i].Y = chartMargin + (high-n)/(high-low)*(chartHeight-2*chartMargin)
		}
	}
	c.Summary = fmt.Sprintf("last %.4g, from %.4g to %.4g", values[len(values)-1], low, high)
	return c
}
