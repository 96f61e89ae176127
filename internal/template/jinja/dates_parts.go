package jinja

import (
	"strings"
	"time"

	"fixpoint/internal/core/value"
)

// A timeOfDay is Python's datetime.time, as the time since midnight.
type timeOfDay time.Duration

func (timeOfDay) TypeName() string { return "time" }

func (d timeOfDay) on(year int, month time.Month, day int) value.DateTime {
	return value.DateTime{Time: time.Date(year, month, day, 0, 0, 0, int(d), time.UTC)}
}

// anyDay is the day that Python formats a time on.
func (d timeOfDay) anyDay() value.DateTime { return d.on(1900, time.January, 1) }

func (d timeOfDay) String() string { return d.anyDay().ISO("")[len(time.DateOnly):] }

func (d timeOfDay) Attr(name string) (Value, bool) {
	switch name {
	case "hour", "minute", "second", "microsecond", "tzinfo", "strftime":
		return dateAttribute(d.anyDay(), name)
	case "isoformat":
		return NewFunc(name, "timespec?", func(c *Call) Value { return AsText(isoformat(c, d.anyDay()))[len(time.DateOnly+"T"):] }), true
	}
	return nil, false
}

func clockOf(t time.Time) timeOfDay {
	reading := Naive(t).Time
	return timeOfDay(reading.Sub(reading.Truncate(24 * time.Hour)))
}

// weekday counts from Monday.
func weekday(t value.DateTime) int { return (int(t.Weekday()) + 6) % 7 }

func timeTuple(t value.DateTime, summerTime int) Value {
	return namedTuple{
		items: value.Tuple{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), weekday(t), t.YearDay(), summerTime},
		names: strings.Fields("tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst"),
	}
}

// defineDateParts adds the methods that take a date apart, or make one from parts.
func defineDateParts(def func(name, params string, f func(c *Call, t value.DateTime) Value)) {
	def("time", "", func(_ *Call, t value.DateTime) Value { return clockOf(t.Time) })
	def("timetuple", "", func(_ *Call, t value.DateTime) Value { return timeTuple(t, -1) })
	def("utctimetuple", "", func(_ *Call, t value.DateTime) Value { return timeTuple(Naive(t.UTC()), 0) })
	def("isocalendar", "", func(_ *Call, t value.DateTime) Value {
		year, week := t.ISOWeek()
		return namedTuple{items: value.Tuple{year, week, weekday(t) + 1}, names: []string{"year", "week", "weekday"}}
	})
	def("dst", "", func(*Call, value.DateTime) Value { return nil }) // zones are fixed offsets
	def("utcoffset", "", func(_ *Call, t value.DateTime) Value {
		if _, offset := t.Zone(); t.Zoned {
			return TimeDelta(offset) * second
		}
		return nil
	})
	def("tzname", "", zoneName)
	def("today", "", func(c *Call, _ value.DateTime) Value { return naiveLike(c.In, time.Now()) })
	def("fromordinal", "ordinal", func(c *Call, _ value.DateTime) Value {
		return naiveLike(c.In, time.Date(1, time.January, c.Int("ordinal", 0), 0, 0, 0, 0, time.UTC))
	})
	def("fromisocalendar", "year week day", fromISOCalendar)
	def("fromisoformat", "text", fromISOFormat)
	def("combine", "date time", func(c *Call, _ value.DateTime) Value {
		date, isDate := asDateTime(c.Arg("date"))
		clock, isTime := c.Arg("time").(timeOfDay)
		if !isDate || !isTime {
			Fail("combine() takes a date and a time")
		}
		return clock.on(date.Date())
	})
}

// naiveLike returns t's clock reading as a date or a datetime, whichever model is.
func naiveLike(model Value, t time.Time) Value {
	if t.Year() < 1 || t.Year() > 9999 {
		Fail("year %d is out of range", t.Year())
	}
	if _, isDate := model.(value.Date); isDate {
		return like(model, Naive(t).Time)
	}
	return Naive(t)
}

func zoneName(_ *Call, t value.DateTime) Value {
	name, offset := t.Zone()
	switch {
	case !t.Zoned:
		return nil
	case name != "":
		return name
	case offset == 0:
		return "UTC"
	}
	return "UTC" + t.Format("-07:00")
}

func fromISOCalendar(c *Call, _ value.DateTime) Value {
	year, week, day := c.Int("year", 0), c.Int("week", 0), c.Int("day", 0)
	inFirstWeek := value.DateTime{Time: time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)}
	t := inFirstWeek.AddDate(0, 0, (week-1)*7+day-1-weekday(inFirstWeek))
	if y, w := t.ISOWeek(); y != year || w != week || day < 1 || day > 7 {
		Fail("there is no day %d in week %d of %d", day, week, year)
	}
	return naiveLike(c.In, t)
}

func fromISOFormat(c *Call, _ value.DateTime) Value {
	text := strings.Replace(AsText(c.Arg("text")), " ", "T", 1)
	_, onlyDate := c.In.(value.Date)
	for _, date := range []string{time.DateOnly, "20060102"} {
		if t, err := time.Parse(date, text); err == nil {
			return naiveLike(c.In, t)
		}
		for _, clock := range []string{"T15:04:05", "T15:04", "T150405", "T1504", "T15"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
				if t, err := time.ParseInLocation(date+clock+zone, text, time.UTC); err == nil && !onlyDate {
					return value.DateTime{Time: t.Truncate(time.Microsecond), Zoned: zone != ""}
				}
			}
		}
	}
	Fail("Invalid isoformat string: %s", Repr(c.Arg("text")))
	return nil
}
