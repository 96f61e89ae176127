package template

import (
	"math"
	"regexp"
	"strings"
	"sync"

	"fixpoint/internal/core/value"
	"fixpoint/internal/template/jinja"
)

// Each unit is 1024 times the one before.
const sizeUnits = "BKMGTPEZY"

func defineNumberFilters(fs jinja.Funcs) {
	fs.Def("pow", "y", func(c *jinja.Call) value.Value { return jinja.Power(jinja.AsFloat(c.In), jinja.AsFloat(c.Arg("y"))) })
	fs.Def("root", "base?", func(c *jinja.Call) value.Value {
		x := jinja.AsFloat(c.In)
		if base, _ := jinja.ToFloat(c.Or("base", 2)); base != 2 || x < 0 {
			return jinja.Power(x, jinja.AsFloat(jinja.Operate("/", 1, base)))
		}
		return math.Sqrt(x)
	})
	fs.Def("log", "base?", func(c *jinja.Call) value.Value {
		x, base := jinja.AsFloat(c.In), jinja.AsFloat(c.Or("base", math.E))
		if base == 10 {
			return jinja.Log(x, true)
		}
		return jinja.Operate("/", jinja.Log(x, false), jinja.Log(base, false))
	})
	fs.Def("human_readable", "isbits? unit?", humanReadable)
	fs.Def("human_to_bytes", "default_unit? isbits?", humanToBytes)
}

func humanReadable(c *jinja.Call) value.Value {
	size, unit := jinja.AsFloat(c.In), c.Text("unit", "")
	power := len(sizeUnits) - 1
	for power > 0 && (unit == "" && size < math.Ldexp(1, 10*power) || unit != "" && !strings.EqualFold(unit, sizeUnits[power:power+1])) {
		power--
	}
	name := "Bytes"
	if c.Is("isbits") {
		name = "bits"
	}
	if power > 0 {
		name = sizeUnits[power:power+1] + name[:1]
	}
	return jinja.Percent("%.2f %s", value.Tuple{math.Ldexp(size, -10*power), name})
}

var humanSize = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([0-9]*\.?[0-9]+)(?:\s*([A-Za-z]+))?\s*$`) })

func humanToBytes(c *jinja.Call) value.Value {
	parts := humanSize().FindStringSubmatch(jinja.Str(c.In))
	if parts == nil {
		jinja.Fail("human_to_bytes() can't interpret following string: %s", jinja.Str(c.In))
	}
	size, _ := jinja.ToFloat(parts[1])
	unit := parts[2]
	if unit == "" {
		unit = c.Text("default_unit", "")
	}
	if unit == "" {
		return jinja.Truncate(math.RoundToEven(size))
	}
	power := strings.Index(sizeUnits, strings.ToUpper(unit[:1]))
	if power < 0 {
		jinja.Fail("human_to_bytes() failed to convert %s (unit = %s). The suffix must be one of Y, Z, E, P, T, G, M, K, B", jinja.Str(c.In), unit)
	}
	short, long := "B", "byte"
	if c.Is("isbits") {
		short, long = "b", "bit"
	}
	long = strings.Split(",kilo,mega,giga,tera,peta,exa,zetta,yotta", ",")[power] + long
	short = sizeUnits[power:power+1] + short
	if len(unit) > 1 && (power == 0 || unit != short) && strings.ToLower(unit) != long {
		jinja.Fail("human_to_bytes() failed to convert %s. Value is not a valid string (expect %s or %s)", jinja.Str(c.In), short, long)
	}
	return jinja.Truncate(math.RoundToEven(math.Ldexp(size, 10*power)))
}
