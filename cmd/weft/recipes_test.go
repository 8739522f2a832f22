package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var recipe = regexp.MustCompile("(?s)## (\\w+)\n.*?```yaml\n(.*?)```\n+```console\n\\$ weft (.*?)\n(.*?)```")

func TestRecipesPrintWhatTheirPageSays(t *testing.T) {
	page, err := os.ReadFile("../../docs/recipes.md")
	require.NoError(t, err)
	recipes := recipe.FindAllStringSubmatch(string(page), -1)
	require.Len(t, recipes, strings.Count(string(page), "\n## "))
	for _, r := range recipes {
		title, document, line, printed := r[1], r[2], r[3], r[4]
		t.Run(title, func(t *testing.T) {
			inScratch(t, map[string]string{"p.yaml": document})
			assert.Equal(t, printed, output(t, strings.ReplaceAll(line, "'", "")))
		})
	}
}
