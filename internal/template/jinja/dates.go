package jinja

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/itchyny/timefmt-go"

	"fixpoint/internal/core/value"
)

// A TimeDelta is Python's datetime.timedelta, in microseconds.
type TimeDelta int

const (
	second TimeDelta = 1_000_000
	day              = 86400 * second
)

// TypeName is Python's name for the type.
func (TimeDelta) TypeName() string { return "timedelta" }

func (d TimeDelta) parts() (days, seconds, microseconds int) {
	rest := (d%day + day) % day
	return int((d - rest) / day), int(rest / second), int(rest % second)
}

func (d TimeDelta) String() string {
	days, seconds, microseconds := d.parts()
	text := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if microseconds != 0 {
		text += fmt.Sprintf(".%06d", microseconds)
	}
	switch days {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, text)
	}
	return fmt.Sprintf("%d days, %s", days, text)
}

// Attr returns an attribute.
func (d TimeDelta) Attr(name string) (Value, bool) {
	if name == "total_seconds" {
		return NewFunc(name, "", func(*Call) Value { return float64(d) / float64(second) }), true
	}
	days, seconds, microseconds := d.parts()
	return NewDict("days", days, "seconds", seconds, "microseconds", microseconds).Get(name)
}

// asDateTime returns a date or a datetime as a datetime. It returns a time of day too, but with false.
func asDateTime(v Value) (value.DateTime, bool) {
	if d, ok := v.(value.Date); ok {
		return value.DateTime{Time: d.Time}, true
	}
	t, ok := v.(value.DateTime)
	return t, ok && !t.Clock
}

// like returns t as the same kind of value as model.
func like(model Value, t time.Time) Value {
	if d, ok := model.(value.DateTime); ok {
		return value.DateTime{Time: t, Zoned: d.Zoned, Clock: d.Clock}
	}
	return value.Date{Time: t.Truncate(24 * time.Hour)}
}

func inZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

// Naive returns t's clock reading, without its zone.
func Naive(t time.Time) value.DateTime {
	return value.DateTime{Time: inZone(t, time.UTC).Truncate(time.Microsecond)}
}

func between(a, b Value) TimeDelta {
	x, _ := asDateTime(a)
	y, _ := asDateTime(b)
	if x.Zoned != y.Zoned {
		Fail("can't mix offset-naive and offset-aware datetimes")
	}
	return TimeDelta(x.UnixMicro() - y.UnixMicro())
}

// dateArithmetic returns nil if op does not apply to a and b.
func dateArithmetic(op string, a, b Value) Value {
	x, aIsDelta := a.(TimeDelta)
	y, bIsDelta := b.(TimeDelta)
	t, aIsDate := asDateTime(a)
	opIs := func(operators ...string) bool { return slices.Contains(operators, op) }
	switch {
	case bIsDelta && op == "-":
		return dateArithmetic("+", a, -y)
	case aIsDate && op == "-" && value.TypeName(a) == value.TypeName(b):
		return between(a, b)
	case aIsDate && bIsDelta && op == "+":
		return like(a, time.UnixMicro(t.UnixMicro()+int64(y)).In(t.Location()))
	case aIsDelta && bIsDelta && opIs("+", "%"):
		return TimeDelta(AsInt(arithmetic(op, int(x), int(y))))
	case aIsDelta && bIsDelta && opIs("/", "//"):
		return arithmetic(op, int(x), int(y))
	case aIsDelta && IsNumber(b) && opIs("*", "/", "//"):
		return TimeDelta(math.RoundToEven(AsFloat(arithmetic(op, int(x), number(b)))))
	case aIsDelta && !bIsDelta && op == "+", bIsDelta && !aIsDelta && !aIsDate && op == "*":
		if _, bIsDate := asDateTime(b); bIsDate || IsNumber(a) {
			return dateArithmetic(op, b, a)
		}
	}
	return nil
}

// Strftime formats t as C's strftime does.
func Strftime(t time.Time, format string) string { return timefmt.Format(t, format) }

// FormatDate is the strftime method of a date or a datetime.
func FormatDate(v Value, format string) string {
	t, _ := asDateTime(v)
	if !t.Zoned {
		seconds := value.Str(int(inZone(t.Time, time.Local).Unix()))
		format = strings.NewReplacer("%%", "%%", "%z", "", "%Z", "", "%s", seconds).Replace(format)
	}
	return Strftime(t.Time, format)
}

func dateFields(t value.DateTime) *Dict {
	return NewDict("year", t.Year(), "month", int(t.Month()), "day", t.Day(),
		"hour", t.Hour(), "minute", t.Minute(), "second", t.Second(), "microsecond", t.Nanosecond()/1000)
}

func dateAttribute(v Value, name string) (Value, bool) {
	t, _ := asDateTime(v)
	switch f := dateMethods()[name]; {
	case t.Clock && !clockHas(name):
		return nil, false
	case f != nil:
		return method{f, v}, true
	case name == "tzinfo" && t.Zoned:
		return zoneOf(t), true
	case name == "tzinfo":
		return nil, true
	}
	return dateFields(t).Get(name)
}

var dateMethods = sync.OnceValue(func() Funcs {
	fs := Funcs{}
	def := func(name, params string, f func(c *Call, t value.DateTime) Value) {
		fs.Def(name, params, func(c *Call) Value {
			if foreign := foreignArgument(c); foreign != nil { // such as a zone with rules
				return callInPython(foreign, name, c)
			}
			t, _ := asDateTime(c.In)
			return f(c, t)
		})
	}
	instant := func(t value.DateTime) time.Time {
		if t.Zoned {
			return t.Time
		}
		return inZone(t.Time, time.Local)
	}
	fromSeconds := func(c *Call) time.Time { return time.UnixMicro(int64(math.Round(AsFloat(c.Arg("timestamp")) * 1e6))) }
	def("strftime", "format", func(c *Call, _ value.DateTime) Value { return FormatDate(c.In, AsText(c.Arg("format"))) })
	def("isoformat", "sep? timespec?", isoformat)
	def("ctime", "", func(_ *Call, t value.DateTime) Value { return t.Format(time.ANSIC) })
	def("timestamp", "", func(_ *Call, t value.DateTime) Value { return float64(instant(t).UnixMicro()) / 1e6 })
	def("astimezone", "tz?", func(c *Call, t value.DateTime) Value {
		return value.DateTime{Time: instant(t).In(cmp.Or(zoneArgument(c, "tz"), time.Local)), Zoned: true}
	})
	def("date", "", func(_ *Call, t value.DateTime) Value { return like(nil, Naive(t.Time).Time) })
	def("weekday", "", func(_ *Call, t value.DateTime) Value { return weekday(t) })
	def("isoweekday", "", func(_ *Call, t value.DateTime) Value { return weekday(t) + 1 })
	def("toordinal", "", func(_ *Call, t value.DateTime) Value { return int(Naive(t.Time).Unix()+62135596800)/86400 + 1 })
	defineDateParts(def)
	def("replace", "year? month? day? hour? minute? second? microsecond? tzinfo?", replaceDate)
	def("now", "tz?", func(c *Call, _ value.DateTime) Value { return inGivenZone(c, time.Now()) })
	def("utcnow", "", func(*Call, value.DateTime) Value { return Naive(time.Now().UTC()) })
	def("fromtimestamp", "timestamp tz?", func(c *Call, _ value.DateTime) Value { return inGivenZone(c, fromSeconds(c)) })
	def("utcfromtimestamp", "timestamp", func(c *Call, _ value.DateTime) Value { return Naive(fromSeconds(c).UTC()) })
	def("strptime", "text format", func(c *Call, _ value.DateTime) Value {
		return Strptime(AsText(c.Arg("text")), AsText(c.Arg("format")))
	})
	return fs
})

func isoformat(c *Call, t value.DateTime) Value {
	if d, ok := c.In.(value.Date); ok {
		return d.ISO()
	}
	precision := c.Text("timespec", "auto")
	if t.Clock && len(c.Args) > 0 { // it takes no separator
		precision = AsText(c.Args[0])
	}
	if precision == "auto" {
		return t.ISO(c.Text("sep", "T"))
	}
	layout, ok := map[string]string{
		"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
	}[precision]
	if !ok {
		Fail("Unknown timespec value")
	}
	clock := t.Format(layout + Repeat("-07:00", AsInt(t.Zoned)))
	if t.Clock {
		return clock
	}
	return t.Format(time.DateOnly) + c.Text("sep", "T") + clock
}

func replaceDate(c *Call, t value.DateTime) Value {
	if t.Clock && len(c.Args) > 0 { // its arguments start at the hour
		c.Args = append([]Value{nil, nil, nil}, c.Args...)
	}
	current := dateFields(t)
	field := func(name string) int { return c.Int(name, AsInt(current.Field(name))) }
	changed := time.Date(field("year"), time.Month(field("month")), field("day"),
		field("hour"), field("minute"), field("second"), field("microsecond")*1000, t.Location())
	for name, v := range dateFields(value.DateTime{Time: changed}).All() {
		if v != field(AsText(name)) {
			Fail("a date's field is out of range")
		}
	}
	if _, given := c.Lookup("tzinfo"); given {
		location := zoneArgument(c, "tzinfo")
		return value.DateTime{Time: inZone(changed, cmp.Or(location, time.UTC)), Zoned: location != nil, Clock: t.Clock}
	}
	return like(c.In, changed)
}

// Strptime is Python's datetime.strptime.
func Strptime(text, format string) value.DateTime {
	// Any run of spaces matches any other, as in "Jan  2" from openssl.
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	t, err := timefmt.Parse(squeeze(text), squeeze(format))
	if err == nil && strings.Contains(format, "%d") {
		// The parser rolls February 30 over into March. Read as seconds, the day stays as written.
		dayAsSeconds := strings.NewReplacer("%%", "%%", "%S", "%M", "%T", "%H:%M:%M", "%X", "%H:%M:%M", "%d", "%S")
		written, _ := timefmt.Parse(squeeze(text), dayAsSeconds.Replace(squeeze(format)))
		if written.Second() != t.Day() {
			Fail("day is out of range for month")
		}
	}
	straySpace := strings.TrimSpace(text) != text && strings.TrimSpace(format) == format
	if err != nil || straySpace {
		Fail("time data %s does not match format %s", Repr(text), Repr(format))
	}
	if strings.Contains(format, "%z") {
		return value.DateTime{Time: t, Zoned: true}
	}
	return Naive(t)
}
