// Copyright 2026 The Porch Operator Authors.
// SPDX-License-Identifier: Apache-2.0

package console_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// stepTime is long because a deadline that passes means failure, and CI machines are slow.
const stepTime = 90 * time.Second

// tab is a user's window on a console. It fails the spec if a page throws, breaks its policy, or asks another host.
type tab struct {
	ctx    context.Context
	origin string

	mu     sync.Mutex
	faults []string
}

func openTab(address string) *tab {
	GinkgoHelper()
	ctx, closeTab := chromedp.NewContext(browser)
	b := &tab{ctx: ctx}
	b.origin, _, _ = strings.Cut(address, "/?")
	DeferCleanup(func() {
		if CurrentSpecReport().Failed() {
			text, _ := b.text("body")
			GinkgoWriter.Println("The page says:\n" + text)
			GinkgoWriter.Println(t.TryKubectl("", "get", "packagerevisions", "--output", "yaml"))
			b.photograph("failed-" + t.Namespace)
		}
		closeTab()
		b.mu.Lock()
		defer b.mu.Unlock()
		Expect(b.faults).To(BeEmpty())
	})
	Expect(chromedp.Do(ctx, chromedp.EmulateViewport(1360, 850))).To(Succeed())
	Expect(chromedp.Listen(ctx, b.hear)).To(Succeed())
	b.do(chromedp.Navigate(address))
	return b
}

func (b *tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, fmt.Sprintf("%s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		if strings.Contains(e.Entry.Text, "Content Security Policy") {
			b.faults = append(b.faults, e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		// Chromium draws its own controls from data: addresses.
		if url := e.Request.URL; !strings.HasPrefix(url, b.origin+"/") && !strings.HasPrefix(url, "data:") {
			b.faults = append(b.faults, "a request for "+url)
		}
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(b.ctx, stepTime)
	defer cancel()
	Expect(chromedp.Do(ctx, steps...)).To(Succeed())
}

func evaluate[T any](b *tab, format string, args ...any) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, stepTime)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
}

func (b *tab) visit(path string) {
	GinkgoHelper()
	b.do(chromedp.Navigate(b.origin + path))
}

func (b *tab) visitRevision(name string) {
	GinkgoHelper()
	b.visit("/revisions/" + t.Namespace + "/" + name)
}

// text is what a person can read in all that a selector matches.
func (b *tab) text(selector string) (string, error) {
	return evaluate[string](b, `[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility())
		.map((e) => e.innerText ?? e.textContent).join(" ").replace(/\s+/g, " ")`, selector)
}

func (b *tab) count(selector string) (int, error) {
	return evaluate[int](b, `document.querySelectorAll(%q).length`, selector)
}

func (b *tab) value(selector string) (string, error) {
	return evaluate[string](b, `document.querySelector(%q).value`, selector)
}

// shows waits for phrases.
func (b *tab) shows(selector string, phrases ...string) {
	GinkgoHelper()
	for _, phrase := range phrases {
		Eventually(b.text).WithArguments(selector).Should(ContainSubstring("%s", phrase))
	}
}

// click uses the mouse on the first button or link within a selector whose text starts with a label.
func (b *tab) click(within, label string) {
	GinkgoHelper()
	var at []float64
	Eventually(func() (_ []float64, err error) {
		at, err = evaluate[[]float64](b, `(() => {
			const target = [...document.querySelectorAll(%q + " :is(a, button, summary, input)")].find((e) =>
				e.checkVisibility() && !e.closest("[aria-busy]") &&
				(e.ariaLabel ?? e.textContent).trim().startsWith(%q));
			if (!target || document.readyState !== "complete") return [];
			target.scrollIntoView({block: "center"});
			const box = target.getClientRects()[0];
			return [box.x + box.width / 2, box.y + box.height / 2];
		})()`, within, label)
		return at, err
	}).Should(HaveLen(2), "%q in %s", label, within)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// write types at the end of a field.
func (b *tab) write(selector, text string) {
	GinkgoHelper()
	Eventually(func() (bool, error) {
		return evaluate[bool](b, `(() => {
			const field = document.querySelector(%q);
			field.focus();
			field.setSelectionRange?.(field.value.length, field.value.length);
			return document.readyState === "complete";
		})()`, selector)
	}).Should(BeTrue())
	b.press(strings.ReplaceAll(text, "\n", "\r"))
}

func (b *tab) press(keys string) {
	GinkgoHelper()
	Eventually(func() (string, error) { return evaluate[string](b, "document.readyState") }).Should(Equal("complete"))
	b.do(chromedp.KeyEvent(keys))
}

// photograph saves the page in both themes, if PORCH_SCREENSHOTS names a folder.
func (b *tab) photograph(name string) {
	GinkgoHelper()
	dir := os.Getenv("PORCH_SCREENSHOTS")
	if dir == "" {
		return
	}
	for _, theme := range []string{"dark", "light"} {
		Expect(evaluate[string](b, `scrollTo(0, 0), document.documentElement.dataset.theme = %q`, theme)).
			To(Equal(theme))
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(filepath.Join(dir, name+"-"+theme+".png"), picture, 0o644)).To(Succeed())
	}
}
