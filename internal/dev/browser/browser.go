// Package browser runs pages in headless Chromium with software WebGL, so
// that tests can ask an engine what it makes of a file. Like every test of
// another program, these run only where SCENEBATCH_FULL_TESTS is set.
//
// It is a module of its own, which keeps chromedp out of the product's
// requirements, so every test that needs a browser lives here.
package browser

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

//go:embed page
var ownPages embed.FS

// The size of the window, in pixels.
const (
	Width  = 1440
	Height = 900
)

const patience = 2 * time.Minute

// Page is a browser that shows one page. It closes when the test ends, and an
// uncaught exception or a call of console.error fails the test.
type Page struct {
	tb  testing.TB
	ctx context.Context

	mu                 sync.Mutex
	problems, requests []string
}

// Open serves a folder on loopback and shows the page at a path in it. The
// three.js package is served as /three/. Starting a browser takes about a
// second, so a test should make the most of one.
func Open(tb testing.TB, dir, path string) *Page {
	tb.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(corpus.Program(tb, "chromium")),
		chromedp.WindowSize(Width, Height),
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("use-angle", "swiftshader"),
		chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	three := http.Dir(corpus.NodePackage(tb, "three"))
	files := http.NewServeMux()
	files.Handle("/", http.FileServer(http.Dir(dir)))
	files.Handle("/page/", http.FileServerFS(ownPages))
	files.Handle("/three/", http.StripPrefix("/three/", http.FileServer(three)))
	server := httptest.NewServer(files)
	tb.Cleanup(server.Close)

	ctx, expire := context.WithTimeout(context.Background(), patience)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	silent := chromedp.WithErrorf(func(string, ...any) {}) // it complains of events newer than itself
	ctx, _ = chromedp.NewContext(ctx, silent)
	p := &Page{tb: tb, ctx: ctx}
	tb.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // lets the browser's children exit; stop kills it if that fails
		stop()
		expire()
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, problem := range p.problems {
			tb.Errorf("%s: %s", path, problem)
		}
	})
	chromedp.ListenTarget(ctx, p.note)
	p.Do(chromedp.EmulateViewport(Width, Height), chromedp.Navigate(server.URL+"/"+path))
	return p
}

func (p *Page) note(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		p.requests = append(p.requests, event.Request.URL)
	case *runtime.EventExceptionThrown:
		p.problems = append(p.problems, event.ExceptionDetails.Error())
	case *runtime.EventConsoleAPICalled:
		if event.Type == runtime.APITypeError {
			text := "console.error:"
			for _, arg := range event.Args {
				text += " " + string(arg.Value) + arg.Description
			}
			p.problems = append(p.problems, text)
		}
	}
}

// Do runs actions such as chromedp.MouseClickXY.
func (p *Page) Do(actions ...chromedp.Action) {
	p.tb.Helper()
	if err := chromedp.Run(p.ctx, actions...); err != nil {
		p.tb.Fatal(err)
	}
}

// Call calls a JavaScript function, given by its name or its source, awaits it
// and decodes what it returns into result, unless that is nil. Arguments and
// result travel as JSON.
func (p *Page) Call(result any, function string, args ...any) {
	p.tb.Helper()
	encoded, err := json.Marshal(append([]any{}, args...))
	if err != nil {
		p.tb.Fatal(err)
	}
	await := func(params *runtime.EvaluateParams) *runtime.EvaluateParams { return params.WithAwaitPromise(true) }
	var answer []byte
	p.Do(chromedp.Evaluate(fmt.Sprintf("(%s)(...%s)", function, encoded), &answer, await))
	if result == nil {
		return
	}
	if err := json.Unmarshal(answer, result); err != nil {
		p.tb.Fatalf("%s returned %q: %v", function, answer, err)
	}
}

// Requests returns every address that the page has asked for, its own included.
func (p *Page) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}
