// Package sample gives the examples' tests a device and real data.
package sample

import (
	"encoding/csv"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/testenv"
)

// Device opens the best device there is, until the test ends.
func Device(t *testing.T) *exec.Device {
	dev, err := exec.Open("auto")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, dev.Close()) })
	t.Log("on", dev)
	return dev
}

// Records returns the rows below the header of a CSV file in the folder that WEFT_DATA names.
func Records(t *testing.T, name string) [][]string {
	file, err := os.Open(testenv.Data(t, name))
	require.NoError(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	return records[1:]
}
