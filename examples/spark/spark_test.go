// Package spark tests reduce.py, which runs a pipeline on Apache Spark.
package spark

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/files"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/testenv"
)

const sumsByShop = `
inputs: {shop: "str[n]", amount: "f64[n]"}
steps:
  name, amounts: group_by(amount, shop)
  total: sum(amounts, axis=-1)
  sales: lengths(amounts)
outputs: [name, total, sales]
`

// killOnce stands in for weft. Its third call kills the executor that made it, which is the nearest JVM above it.
const killOnce = `#!/bin/bash
here=$(dirname "$0")
if ! mkdir "$here/first" && ! mkdir "$here/second" && mkdir "$here/third"; then
  for ((pid = $$; pid > 1; pid = $(ps -o ppid= -p $pid))); do
    if grep -q CoarseGrainedExecutorBackend /proc/$pid/cmdline; then
      kill -KILL $pid && touch "$here/killed"
      exit 1
    fi
  done
fi 2>/dev/null
exec "$here/weft" "$@"
`

func writeSales(t *testing.T, folder string) {
	r := rand.New(rand.NewPCG(1, 2))
	require.NoError(t, os.Mkdir(folder, 0o700))
	for part := range 8 {
		shops, amounts := make([]string, 5000), make([]float64, 5000)
		for i := range shops {
			shops[i], amounts[i] = fmt.Sprint("shop ", r.IntN(50)), r.ExpFloat64()
		}
		require.NoError(t, files.Write(t.Context(), filepath.Join(folder, fmt.Sprint(part, ".parquet")),
			files.Column{Name: "shop", Array: host.TextOf(shops)},
			files.Column{Name: "amount", Array: host.Array{Values: host.VectorOf(amounts), Shape: []int{len(amounts)}}}))
	}
}

func output(t *testing.T, program string, args ...string) string {
	var log strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &log
	text, err := command.Output()
	require.NoError(t, err, log.String())
	return string(text)
}

func TestTheAnswerSurvivesTheLossOfAnExecutor(t *testing.T) {
	submit, err := exec.LookPath("spark-submit")
	testenv.Need(t, testenv.Spark, err)
	folder := t.TempDir()
	in := func(name string) string { return filepath.Join(folder, name) }
	output(t, "go", "build", "-o", in("weft"), "../../cmd/weft")
	require.NoError(t, os.WriteFile(in("sums.yaml"), []byte(sumsByShop), 0o600))
	require.NoError(t, os.WriteFile(in("kill-once"), []byte(killOnce), 0o700))
	writeSales(t, in("sales"))

	t.Setenv("SPARK_LOCAL_IP", "127.0.0.1")
	t.Setenv("SPARK_LOCAL_HOSTNAME", "localhost")
	got := output(t, submit, "--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false",
		"--conf", "spark.sql.files.minPartitionNum=8", "reduce.py", in("sums.yaml"), in("sales"), "--weft", in("kill-once"))
	assert.FileExists(t, in("killed"))
	assert.Contains(t, got, output(t, in("weft"), "run", in("sums.yaml"), "--in", in("sales"), "--json")) // Spark adds its log
}
