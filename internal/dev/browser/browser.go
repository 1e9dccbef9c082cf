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
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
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

const patience = 5 * time.Minute

// Page is a browser that shows one page. It closes when the test ends, and an
// uncaught exception or a call of console.error fails the test.
type Page struct {
	tb     testing.TB
	ctx    context.Context
	origin string

	mu                           sync.Mutex
	problems, warnings, requests []string
}

// Open serves a folder on loopback and shows the page at a path in it. The
// three.js package is served as /three/, the other engines below /node_modules/,
// examples/loaders as /loaders/ and runtime as /runtime/. Starting a browser takes
// about a second, so a test should make the most of one.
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
	files := http.NewServeMux()
	files.Handle("/page/", http.FileServerFS(ownPages))
	three := corpus.NodePackage(tb, "three")
	for prefix, folder := range map[string]string{
		"/":                    dir,
		"/three/":              three,
		"/node_modules/three/": three,
		"/node_modules/":       NodeModules(tb),
		"/loaders/":            filepath.Join(corpus.Root(tb), "examples", "loaders"),
		"/runtime/":            filepath.Join(corpus.Root(tb), "runtime"),
	} {
		files.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(folder))))
	}
	server := httptest.NewServer(files)
	tb.Cleanup(server.Close)

	ctx, expire := context.WithTimeout(context.Background(), patience)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	silent := chromedp.WithErrorf(func(string, ...any) {}) // it complains of events newer than itself
	ctx, _ = chromedp.NewContext(ctx, silent)
	p := &Page{tb: tb, ctx: ctx, origin: server.URL}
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
		text := "console." + string(event.Type) + ":"
		for _, arg := range event.Args {
			text += " " + string(arg.Value) + arg.Description
		}
		if event.Type == runtime.APITypeError {
			p.problems = append(p.problems, text)
		}
		if event.Type == runtime.APITypeWarning {
			p.warnings = append(p.warnings, text)
		}
	case *log.EventEntryAdded:
		// The browser's own messages tell of WebGL errors and failed requests. The stall is our taking a picture.
		entry := event.Entry
		serious := entry.Level == log.LevelWarning || entry.Level == log.LevelError
		if serious && !strings.Contains(entry.Text, "GPU stall due to ReadPixels") {
			p.warnings = append(p.warnings, entry.Text+" "+entry.URL)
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

// Warnings returns those that the console has shown since the last call.
func (p *Page) Warnings() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	warnings := p.warnings
	p.warnings = nil
	return warnings
}

// Requests returns every address that the page has asked for, its own included.
func (p *Page) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}
