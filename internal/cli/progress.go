package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"
)

// bar is a progress bar on standard error. The usual library for one links
// net/http and with it the C library, which costs every run a third of its start-up.
type bar struct {
	mu    sync.Mutex
	label string
	due   time.Time
	drawn int // columns
}

// progress returns a function that shows a bar on a terminal once the work has
// taken long enough to need one, and a function that clears it away.
func progress(c *cli.Context, label string) (update func(done, total int64), finish func()) {
	if c.Bool("quiet") || !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	b := &bar{label: label, due: time.Now().Add(300 * time.Millisecond)}
	return b.update, b.clear
}

func (b *bar) update(done, total int64) {
	const width = 30
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Now().Before(b.due) || total <= 0 {
		return
	}
	done = min(done, total)
	line := fmt.Sprintf("%s [%-*s] %3d%%", b.label, width, strings.Repeat("#", int(width*done/total)), 100*done/total)
	fmt.Fprint(os.Stderr, "\r", line)
	b.due, b.drawn = time.Now().Add(50*time.Millisecond), len(line)
}

func (b *bar) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", b.drawn, "")
	}
	b.drawn = 0
}
