package wire

const (
	// MaxPath bounds a path in bytes. A worker cuts a longer one to MaxPath+1, so
	// that the host can refuse it.
	MaxPath = 4096
	// MaxFileEntries bounds the entries that one file operation looks at.
	MaxFileEntries = 50_000
)

// FileRequest is the arguments of a call to Files. The call's Body is the data
// to write.
type FileRequest struct {
	Op         string // the name of the function in node:fs/promises, or "exists"
	Path, Dest string
	// Size is the length of the data. Data over Job.DataSize is not sent.
	Size int64
	// Mode is the permissions of what is created, or those that access asks about.
	Mode int

	Recursive, Force, Exclusive, Flush bool
}

func (m *FileRequest) fields(c *codec) {
	text(c, &m.Op)
	text(c, &m.Path)
	text(c, &m.Dest)
	number(c, &m.Size)
	number(c, &m.Mode)
	flag(c, &m.Recursive)
	flag(c, &m.Force)
	flag(c, &m.Exclusive)
	flag(c, &m.Flush)
}

// FileKind is the type of a file, with the values of libuv's directory entries.
type FileKind int

// The values of FileKind.
const (
	SpecialFile FileKind = iota // a FIFO, a socket or a device
	RegularFile
	Directory
	Symlink
)

// A FileEntry is one line of a listing.
type FileEntry struct {
	Path string // from the directory that was listed
	Kind FileKind
}

// FileResult is the result of a call to Files. The reply's Body is the data read.
type FileResult struct {
	// Errno and Syscall go with a Fault, and are what Node gives on Linux.
	Errno   int
	Syscall string

	Kind     FileKind
	Perm     int
	Size     int64
	Modified int64 // in microseconds since 1970

	Path    string // from mkdir and realpath
	Entries []FileEntry
}

func (m *FileResult) fields(c *codec) {
	number(c, &m.Errno)
	text(c, &m.Syscall)
	number(c, &m.Kind)
	number(c, &m.Perm)
	number(c, &m.Size)
	number(c, &m.Modified)
	text(c, &m.Path)
	list(c, &m.Entries, MaxFileEntries, func(c *codec, e *FileEntry) {
		text(c, &e.Path)
		number(c, &e.Kind)
	})
}
