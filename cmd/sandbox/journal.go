package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/journal"
	"github.com/sandbox/sandbox/internal/plaintext"
)

// maxJournal is above what any Limits.JournalSize lets a journal grow to, with the default DataSize.
const maxJournal = 2 << 30

func readJournal(ctx context.Context, path string) (*journal.Record, error) {
	record, err := journal.Read(ctx, sandbox.FileJournal(path), maxJournal)
	if err != nil {
		return nil, &sandbox.Error{Kind: sandbox.ErrJournal, Message: "cannot read the journal: " + err.Error()}
	} else if record.Start == nil {
		return nil, usageErrorf("there is no journal in %s; make one with: sandbox run --journal FILE", path)
	}
	return record, nil
}

func replay(ctx context.Context, std stdio, args []string) error {
	return (&runCommand{replay: true}).main(ctx, std, newFlags("replay", "JOURNAL [FILE | DIR] [flags]"), args)
}

// takeJournal takes the journal off the arguments of replay. Without other code, it uses the journal's.
func (c *runCommand) takeJournal(ctx context.Context, files []string) ([]string, error) {
	if len(files) == 0 {
		return nil, usageErrorf("replay needs a JOURNAL, as sandbox run --journal makes one")
	}
	c.journal, files = &files[0], files[1:]
	record, err := readJournal(ctx, *c.journal)
	switch {
	case err != nil:
		return nil, err
	case record.Start.Export != "":
		return nil, usageErrorf("%s is of a call to a plugin, which only Plugin.Call can replay", *c.journal)
	case len(files) > 0 || c.code != nil || c.projectDir != nil:
	case record.Start.Project:
		return nil, usageErrorf("%s is of a project, whose files it does not hold; give its DIR too", *c.journal)
	default:
		c.code, c.codeName = &record.Start.Code, "<journal>"+record.Start.Extension
	}
	c.unfinished = record.End == nil
	return files, nil
}

func (c *runCommand) journalOption() sandbox.RunOption {
	switch {
	case c.journal == nil:
		return nil
	case c.replay:
		return sandbox.WithReplay(sandbox.FileJournal(*c.journal))
	}
	return sandbox.WithJournal(watchedJournal{sandbox.FileJournal(*c.journal), &c.appended})
}

// A watchedJournal knows whether it has been added to.
type watchedJournal struct {
	sandbox.Journal
	appended *atomic.Bool
}

func (w watchedJournal) Append(ctx context.Context, index int, entry []byte) error {
	w.appended.Store(true)
	return w.Journal.Append(ctx, index, entry)
}

// adviseOnJournal corrects the hints that a journal makes untrue: no grant changes what it has recorded.
func (c *runCommand) adviseOnJournal(r *runReport) {
	if c.journal == nil || r.Error == nil {
		return
	}
	finished := r.Error.Kind == sandbox.ErrDenied || r.Error.Kind == sandbox.ErrException
	switch {
	case c.unfinished && r.Error.Kind == sandbox.ErrDiverged:
		r.Error.Hint = "The journal's run has not finished, and a replay cannot go past the last call that it made. Resume it with sandbox run --journal."
	case c.replay:
	case finished && !c.appended.Load():
		r.Error.Hint = "Nothing ran: this is how the journal's run ended. To run it again, with all its effects, use a new journal."
		for i := range r.Denials {
			r.Denials[i].Hint = ""
		}
	case r.Error.Kind == sandbox.ErrDenied:
		r.Error.Hint = strings.TrimSpace(r.Error.Hint + "\nThis has finished the journal, so the next run needs a new one.")
	}
}

// showJournal prints a journal as a timeline.
func showJournal(ctx context.Context, std stdio, args []string) error {
	files, err := parseFlags(newFlags("journal", "JOURNAL"), std, args)
	if err != nil {
		return err
	} else if len(files) != 1 {
		return usageErrorf("journal takes one JOURNAL")
	}
	record, err := readJournal(ctx, files[0])
	if err != nil {
		return err
	}
	printf(std.out, "Journal %s, begun %s\n\n", oneLine(record.Start.ID), time.UnixMicro(record.Start.Origin).UTC().Format(time.DateTime+" UTC"))
	table := tabwriter.NewWriter(std.out, 0, 0, 2, ' ', 0)
	row := func(at int64, id, what, outcome string) {
		printf(table, "+%v\t%s\t%s\t%s\n", (time.Duration(at-record.Start.Origin) * time.Microsecond).Round(time.Millisecond), id, oneLine(what), oneLine(outcome))
	}
	stops := record.Stops
	stopsBefore := func(calls int) {
		for ; len(stops) > 0 && stops[0].Calls < calls; stops = stops[1:] {
			row(stops[0].Time, "", "the attempt ended", stops[0].Outcome)
		}
	}
	for _, c := range record.Calls {
		stopsBefore(c.ID)
		outcome := outcomeOf(c)
		if len(stops) > 0 && stops[0].Time < c.Ended {
			outcome = "in a later attempt: " + outcome
		}
		if c.Op != "lookup" || c.Target != "" { // the list of tools is asked for by every script that has any
			row(c.Made, fmt.Sprint("#", c.ID), strings.Join([]string{c.Service.String(), c.Op, c.Target, c.Input}, " "), outcome)
		}
	}
	stopsBefore(len(record.Calls) + 1)
	if err := table.Flush(); err != nil {
		return err
	}
	switch end := record.End; {
	case end == nil:
		printf(std.out, "\nNot finished.\n")
	case end.Error != nil:
		printf(std.out, "\nFailed: %s\n", oneLine(cmp.Or(end.Error.Name, end.Error.Kind)+": "+end.Error.Message))
	default:
		printf(std.out, "\nFinished: %s\n", oneLine(string(end.Value)))
	}
	return nil
}

func outcomeOf(c *journal.Recorded) string {
	switch {
	case c.Waits:
		return "waits"
	case c.Reply == nil && c.Begun:
		return "cut off; it may have had its effect"
	case c.Reply == nil:
		return "cut off"
	case c.Reply.Code != "":
		return c.Reply.Code + ": " + strings.TrimPrefix(c.Reply.Message, c.Reply.Code+": ")
	case len(c.Reply.Body) == 0:
		return "ok"
	}
	return "ok, " + plaintext.Size(int64(len(c.Reply.Body)))
}

// oneLine keeps a script's text in its cell.
func oneLine(text string) string {
	const most = 100
	if text = strings.Join(strings.Fields(text), " "); len(text) > most {
		text = plaintext.Clip(text, most) + "…"
	}
	return inert(strings.ToValidUTF8(text, "?"))
}
