package files

import (
	"math"

	"golang.org/x/text/encoding"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/spool"
)

// Options say how to read a file. The zero Options read every file that is not ambiguous.
type Options struct {
	// Format, such as "csv", is that of a file whose name gives none.
	Format string
	// Encoding is that of a CSV or JSON file with no byte-order mark. Nil means UTF-8.
	Encoding encoding.Encoding
	// DateOrder decides on dates like 01/02/2024. With none, another row of the column must tell.
	DateOrder DateOrder

	// Separator stands between the cells of a CSV. With none, it is a comma, a semicolon, a tab or a bar, as the file shows.
	Separator rune
	// DecimalComma reads 1,234 as 1.234, and DecimalPoint as 1234. With neither, another row of the column must tell.
	DecimalComma, DecimalPoint bool
	// SkipLines, if not 0, is the number of lines above the header.
	SkipLines uint
	// NoHeader says that the first row is data. The columns are then named 0, 1, 2 and so on.
	NoHeader bool
	// Totals decides on rows whose first cell is "Total", "Subtotal" or "Grand total".
	Totals Choice
	// EmptyRows decides on rows of empty cells, and on empty lines in a file of one column. With no choice
	// they are skipped, unless they may be nulls: if a request has a fill, or a row follows such a line.
	EmptyRows Choice

	// SpillAbove, if not 0, is the size in bytes from which a column that is read whole, or the contents of a
	// pipe, go to a temporary file in TempDir, or else in the system's folder for those.
	SpillAbove int
	TempDir    string
}

// Choice says what to do with rows of a CSV that may or may not be data. With none, such a row is an error.
type Choice string

// The choices.
const (
	Skip Choice = "skip"
	Keep Choice = "keep"
)

// DateOrder says which of day and month comes first.
type DateOrder = convert.DateOrder

// The orders.
const (
	DayFirst   = convert.DayFirst
	MonthFirst = convert.MonthFirst
)

func (o Options) newSpool() *spool.Folder {
	if o.SpillAbove <= 0 {
		return &spool.Folder{Hold: math.MaxInt}
	}
	return &spool.Folder{Path: o.TempDir, Hold: o.SpillAbove}
}
