package jinja

import (
	"time"

	"fixpoint/internal/core/value"
)

// A zone is Python's datetime.timezone: a fixed offset, in seconds, which may have a name.
type zone struct {
	name   string
	offset int
}

func zoneOf(t value.DateTime) zone {
	name, offset := t.Zone()
	return zone{name, offset}
}

func (zone) TypeName() string { return "timezone" }

func (z zone) location() *time.Location { return time.FixedZone(z.name, z.offset) }

func (z zone) String() string {
	switch {
	case z.name != "":
		return z.name
	case z.offset == 0:
		return "UTC"
	}
	return "UTC" + time.Unix(0, 0).In(z.location()).Format("-07:00")
}

// answer is the result of utcoffset, tzname or dst. A fixed offset has no summer time.
func (z zone) answer(method string) Value {
	switch method {
	case "utcoffset":
		return TimeDelta(z.offset) * second
	case "tzname":
		return z.String()
	}
	return nil
}

func (z zone) Attr(name string) (Value, bool) {
	switch name {
	case "utc":
		return zone{name: "UTC"}, true
	case "utcoffset", "tzname", "dst":
		return NewFunc(name, "dt", func(*Call) Value { return z.answer(name) }), true
	}
	return nil, false
}

// zoneArgument returns the zone that a call names, or nil for None.
func zoneArgument(c *Call, name string) *time.Location {
	if c.Arg(name) == nil {
		return nil
	}
	z, ok := c.Arg(name).(zone)
	if !ok {
		Fail("tzinfo argument must be None or of a tzinfo subclass, not type '%s'", value.TypeName(c.Arg(name)))
	}
	return z.location()
}

// inGivenZone returns an instant in the zone of the argument tz, or without one as the local clock reads.
func inGivenZone(c *Call, t time.Time) value.DateTime {
	location := zoneArgument(c, "tz")
	if location == nil {
		return Naive(t)
	}
	return value.DateTime{Time: t.In(location).Truncate(time.Microsecond), Zoned: true}
}
