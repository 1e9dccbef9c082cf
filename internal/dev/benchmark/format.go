package main

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

func code(text string) string { return "`" + text + "`" }

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func thousands(cost float64) string { return humanize.FormatFloat("#,###.#", cost/1000) + "k" }

func byteCount(bytes float64) string {
	switch {
	case bytes < 1e6:
		return fmt.Sprintf("%.0f kB", bytes/1e3)
	case bytes < 1e8:
		return fmt.Sprintf("%.1f MB", bytes/1e6)
	}
	return fmt.Sprintf("%.0f MB", bytes/1e6)
}

func duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%d µs", d.Microseconds())
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}
