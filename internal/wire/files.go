package wire

const (
	// MaxPath bounds a path in bytes. A worker cuts a longer one to MaxPath+1, so
	// that the host can refuse it.
	MaxPath = 4096
	// MaxFileEntries bounds the entries that one file operation looks at.
	MaxFileEntries = 50_000
	// MaxFilePosition bounds a position in a file, as JavaScript's integers do.
	MaxFilePosition = 1<<53 - 1
)

// FileChunk is the most that one read or write of a handle may move, given Job.DataSize.
func FileChunk(dataSize int64) int64 { return min(dataSize, 1<<20) }

// FileRequest is the arguments of a call to Files. The call's Body is the data
// to write.
type FileRequest struct {
	// Op is the name of the function in node:fs/promises, "exists", or what is done
	// to a Handle: "read", "write", "fstat" or "close".
	Op         string
	Path, Dest string
	// Size is the length of the data. Data over Job.DataSize is not sent.
	Size int64
	// Mode is the permissions of what is created, or those that access asks about.
	Mode int

	Recursive, Force, Exclusive, Flush bool

	// These are the flags of "open". A "close" without Write throws a draft away.
	Read, Write, Create, Truncate, Append bool

	// Handle is the Call.ID of an "open" of this run.
	Handle int
	// Position is where to read or write: the host keeps none. An append ignores it.
	Position int64
	// Length is how much to read. Less comes back only at the end of the file.
	Length int64
	// Whole asks for all that follows Position instead, which DataSize bounds.
	Whole bool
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
	flag(c, &m.Read)
	flag(c, &m.Write)
	flag(c, &m.Create)
	flag(c, &m.Truncate)
	flag(c, &m.Append)
	number(c, &m.Handle)
	number(c, &m.Position)
	number(c, &m.Length)
	flag(c, &m.Whole)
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
	Size     int64 // also after an append to a handle that can read
	Modified int64 // in microseconds since 1970

	Handle int // from open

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
	number(c, &m.Handle)
	text(c, &m.Path)
	list(c, &m.Entries, MaxFileEntries, func(c *codec, e *FileEntry) {
		text(c, &e.Path)
		number(c, &e.Kind)
	})
}
