package source

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"fixpoint/internal/core/value"
)

// The forms of YAML 1.1's numbers and timestamps, as PyYAML narrows them.
var (
	intForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$`)
	})
	floatForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+]?[0-9][0-9_]*|\.[0-9][0-9_]*([eE][-+][0-9]+)?$)((:[0-5]?[0-9])+\.[0-9_]*|\.[0-9_]*([eE][-+][0-9]+)?|$)$`)
	})
	timeForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+]\d\d?)(?::(\d\d))?))?)?$`)
	})
)

// plainScalar gives an unquoted scalar its YAML 1.1 type.
func plainScalar(text string) (value.Value, error) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return nil, nil
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, nil
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, nil
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1), nil
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), nil
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), nil
	}
	switch {
	case !strings.ContainsAny(text[:1], "+-.0123456789"):
		return text, nil
	case strings.Trim(text, "0123456789") == "" && (text[0] != '0' || len(text) == 1), intForm().MatchString(text):
		return parseInt(text)
	case strings.Contains(text, ".") && floatForm().MatchString(text):
		return parseFloat(text)
	case len(text) >= len("2006-01-02") && text[4] == '-' && timeForm().MatchString(text):
		return parseTime(text)
	}
	return text, nil
}

func cutSign(text string) (sign, digits string) {
	text = strings.ReplaceAll(text, "_", "")
	if strings.HasPrefix(text, "-") {
		return "-", text[1:]
	}
	return "", strings.TrimPrefix(text, "+")
}

func parseInt(text string) (value.Value, error) {
	sign, digits := cutSign(text)
	switch {
	case strings.HasPrefix(digits, "0b"):
		return value.ParseInt(sign+digits[2:], 2)
	case strings.HasPrefix(digits, "0x"):
		return value.ParseInt(sign+digits[2:], 16)
	case strings.HasPrefix(digits, "0"):
		return value.ParseInt(sign+digits, 8)
	case !strings.Contains(digits, ":"):
		return value.ParseInt(sign+digits, 10)
	}
	total := new(big.Int)
	for part := range strings.SplitSeq(digits, ":") {
		n, err := strconv.ParseInt(sign+part, 10, 64)
		if err != nil {
			return nil, err
		}
		total.Add(total.Mul(total, big.NewInt(60)), big.NewInt(n))
	}
	return value.Int(total), nil
}

func parseFloat(text string) (value.Value, error) {
	sign, digits := cutSign(text)
	total := 0.0
	for part := range strings.SplitSeq(digits, ":") {
		f, err := strconv.ParseFloat(part, 64)
		if err != nil && !math.IsInf(f, 0) {
			return nil, err
		}
		total = total*60 + f
	}
	if sign != "" {
		total = -total
	}
	return total, nil
}

func parseTime(text string) (value.Value, error) {
	part := timeForm().FindStringSubmatch(text)
	number := func(i int) int {
		n, _ := strconv.Atoi(part[i])
		return n
	}
	if part[4] == "" {
		if len(text) != len("2006-01-02") {
			return text, nil
		}
		day, err := time.Parse("2006-01-02", text)
		return value.Date{Time: day}, err
	}
	zone := time.UTC
	if part[9] != "" {
		minutes := number(10)
		if part[9][0] == '-' {
			minutes = -minutes
		}
		zone = time.FixedZone("", number(9)*3600+minutes*60)
	}
	micro, _ := strconv.Atoi((part[7] + "000000")[:6])
	moment := time.Date(number(1), time.Month(number(2)), number(3), number(4), number(5), number(6), micro*1000, zone)
	if moment.Day() != number(3) || moment.Minute() != number(5) || int(moment.Month()) != number(2) {
		return nil, &time.ParseError{Value: text, Message: ": out of range"}
	}
	return value.DateTime{Time: moment, Zoned: part[8] != ""}, nil
}
