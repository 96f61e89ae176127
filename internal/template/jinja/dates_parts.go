package jinja

import (
	"slices"
	"strings"
	"time"

	"fixpoint/internal/core/value"
)

// onDay returns t's clock reading, and its zone, on another day.
func onDay(t value.DateTime, year int, month time.Month, day int) value.DateTime {
	return value.DateTime{Time: time.Date(year, month, day, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), t.Location()), Zoned: t.Zoned}
}

func clockOf(t value.DateTime) value.DateTime {
	clock := onDay(t, 1900, time.January, 1)
	clock.Clock = true
	return clock
}

// clockHas reports whether a time of day has one of a datetime's attributes.
func clockHas(name string) bool {
	return slices.Contains(strings.Fields("hour minute second microsecond tzinfo strftime isoformat replace utcoffset tzname dst"), name)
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
	def("time", "", func(_ *Call, t value.DateTime) Value { return clockOf(Naive(t.Time)) })
	def("timetz", "", func(_ *Call, t value.DateTime) Value { return clockOf(t) })
	def("timetuple", "", func(_ *Call, t value.DateTime) Value { return timeTuple(t, -1) })
	def("utctimetuple", "", func(_ *Call, t value.DateTime) Value { return timeTuple(Naive(t.UTC()), 0) })
	def("isocalendar", "", func(_ *Call, t value.DateTime) Value {
		year, week := t.ISOWeek()
		return namedTuple{items: value.Tuple{year, week, weekday(t) + 1}, names: []string{"year", "week", "weekday"}}
	})
	for _, name := range []string{"dst", "utcoffset", "tzname"} {
		def(name, "", func(_ *Call, t value.DateTime) Value {
			if !t.Zoned {
				return nil
			}
			return zoneOf(t).answer(name)
		})
	}
	def("today", "", func(c *Call, _ value.DateTime) Value { return naiveLike(c.In, time.Now()) })
	def("fromordinal", "ordinal", func(c *Call, _ value.DateTime) Value {
		return naiveLike(c.In, time.Date(1, time.January, c.Int("ordinal", 0), 0, 0, 0, 0, time.UTC))
	})
	def("fromisocalendar", "year week day", fromISOCalendar)
	def("fromisoformat", "text", fromISOFormat)
	def("combine", "date time", func(c *Call, _ value.DateTime) Value {
		date, isDate := asDateTime(c.Arg("date"))
		clock, _ := c.Arg("time").(value.DateTime)
		if !isDate || !clock.Clock {
			Fail("combine() takes a date and a time")
		}
		return onDay(clock, date.Year(), date.Month(), date.Day())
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
