package convert

import (
	"encoding/binary"
	"math/bits"
	"time"
)

// This file is the fast path for times as programs write them: 2024-03-01, or that with T09:30:00, a fraction and a Z.
// It gives the same results as scanTime and package time, which serve all others.

// The forms of eight bytes, as [loadDigits] gives them with every digit 0, and where they have no digit.
const (
	dateForm, dateGaps   = ('-' ^ '0') * (1<<32 + 1<<56), 0xff<<32 | 0xff<<56 // 2024-03-
	clockForm, clockGaps = (':' ^ '0') * (1<<16 + 1<<40), 0xff<<16 | 0xff<<40 // 09:30:00
)

// pairs returns a word in which each byte has the number that starts at that digit of word, if it has the given form.
func pairs(word, form, gaps uint64) (uint64, bool) {
	digits := word &^ gaps
	return 10*digits + digits>>8, word&gaps == form && nonDigits(digits) == 0
}

// scanISO reads a time of the usual form.
func scanISO(text []byte) (_ time.Time, ok bool) {
	const dateEnd, clockEnd = len("2024-03-01"), len("2024-03-01T09:30:00")
	end := len(text)
	if end > clockEnd && text[end-1] == 'Z' {
		end--
	}
	if end != dateEnd && end < clockEnd || end == clockEnd+1 || end > clockEnd+10 {
		return time.Time{}, false
	}
	padded := pad(text)
	date, ok := pairs(loadDigits(padded, 0), dateForm, dateGaps)
	day, isDay := scanDigits(padded, dateEnd-2, dateEnd)
	year, month := 100*(date&0xff)+date>>16&0xff, date>>40&0xff
	if !ok || !isDay || year == 0 || month-1 >= 12 || day-1 >= shortestMonths[month] {
		return time.Time{}, false
	}
	seconds, nanoseconds := daysSince1970(year, month, day)*86400, uint64(0)
	if end >= clockEnd {
		clock, isClock := pairs(loadDigits(padded, dateEnd+1), clockForm, clockGaps)
		hour, minute, second := clock&0xff, clock>>24&0xff, clock>>48&0xff
		ok = isClock && (text[dateEnd] == 'T' || text[dateEnd] == ' ') && hour < 24 && minute < 60 && second < 60
		seconds += int64(hour*3600 + minute*60 + second)
	}
	if end > clockEnd {
		fraction, isFraction := scanDigits(padded, clockEnd+1, end)
		nanoseconds, ok = fraction*powersOf10[clockEnd+10-end], ok && isFraction && text[clockEnd] == '.'
	}
	return time.Unix(seconds, int64(nanoseconds)), ok
}

// shortestMonths leaves February 29 to the slow path.
var shortestMonths = [...]uint64{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// daysSince1970 counts in years that start in March, so that a leap day comes last.
func daysSince1970(year, month, day uint64) int64 {
	year, month = year-(14-month)/12, (month+9)%12
	return int64(365*year+year/4-year/100+year/400+(153*month+2)/5+day) - 719469
}

// appendTime appends microseconds since 1970 in ISO 8601.
func appendTime(dst []byte, microseconds int64) []byte {
	when := time.UnixMicro(microseconds).UTC()
	year, month, day := when.Date()
	if year < 0 || year > 9999 {
		return when.AppendFormat(dst, time.RFC3339Nano)
	}
	hour, minute, second := when.Clock()
	dst = binary.LittleEndian.AppendUint64(dst, digitsOf(uint64(10000*year+10*int(month)))^dateForm^zeros)
	dst = append(dst, '0'+byte(day/10), '0'+byte(day%10), 'T')
	dst = binary.LittleEndian.AppendUint64(dst, digitsOf(uint64(1000000*hour+1000*minute+second))^clockForm^zeros)
	if fraction := digitsOf(uint64(when.Nanosecond() / 100)); fraction != 0 { // Its first digit is 0, and becomes the point.
		dst = binary.LittleEndian.AppendUint64(dst, fraction^('.'^'0')^zeros)[:len(dst)+8-bits.LeadingZeros64(fraction)/8]
	}
	return append(dst, 'Z')
}
