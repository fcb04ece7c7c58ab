package sandbox

import (
	"context"
	"io/fs"

	"github.com/sandbox/sandbox/internal/host/files"
)

// FSPolicy says which files scripts may reach through node:fs. The zero FSPolicy
// grants none. A mount also needs Limits.FileOps to be set.
type FSPolicy struct {
	// Mounts may not lie inside one another. The first is the working directory.
	Mounts []Mount
	// Deny holds globs that are refused inside every mount and left out of
	// listings, along with all that is below a match. A glob with no slash
	// ("*.pem") matches a name at any depth, and one with a slash ("keys/**") a
	// path from the mount. One that starts with a slash also matches the path as
	// the script sees it. Case and Unicode normalisation are ignored. A directory
	// that holds a match cannot be renamed or removed.
	Deny []string
	// MaxDepth is how many names a path may have, counted from its mount. Zero
	// means 10, and the most is 256.
	MaxDepth int
	// FollowSymlinks allows links that stay inside their mount. Deny, MaxDepth and
	// Check then apply to where a link leads as well.
	FollowSymlinks bool
	// Check is asked about each path that the rules above allow. An error or a
	// panic refuses the operation; its text is not shown to the script. Check may
	// be called by several runs at once. Nil allows every path.
	Check func(context.Context, FileAccess) error
}

// A Mount shows files to scripts. Set exactly one of Dir, FS and Scratch.
type Mount struct {
	// Path is where the script sees the files, such as "/data".
	Path string
	// Dir is a directory of the host, which must exist.
	Dir string
	// FS is read-only. It answers for its own links: the sandbox sees only those
	// that it reports as an [fs.ReadLinkFS]. Prefer Dir to [os.DirFS].
	FS fs.FS
	// Scratch is an empty, writable directory in memory, gone after the run.
	Scratch bool
	// Writable lets scripts create, change and remove files in Dir.
	Writable bool
}

// FileAccess is what FSPolicy.Check is asked about. An operation asks once for
// each path that it involves: both ends of a rename or a copy, where a link
// leads, each directory that it creates or lists, and all that it moves or removes.
type FileAccess struct {
	// Op is "readFile", "writeFile", "appendFile", "readdir", "stat", "lstat",
	// "exists", "access", "realpath", "mkdir", "rm", "rmdir", "unlink", "rename"
	// or "copyFile". A stream or an open file is asked about when it is opened, as
	// "readFile", "writeFile" or "appendFile", and as "readFile" too if it both
	// writes and reads. Its first fstat is asked about as "stat".
	Op string
	// Path is absolute and clean, as the script sees it.
	Path string
	// Write reports that the operation would create, change or remove Path.
	Write bool
}

func (f FSPolicy) compile(limits Limits, p *problems) *files.Policy {
	config := files.Config{Deny: f.Deny, MaxDepth: f.MaxDepth, FollowSymlinks: f.FollowSymlinks}
	for _, m := range f.Mounts {
		config.Mounts = append(config.Mounts, files.Mount(m))
	}
	if check := f.Check; check != nil {
		config.Check = func(ctx context.Context, a files.Access) error { return check(ctx, FileAccess(a)) }
	}
	if len(f.Mounts) > 0 && limits.FileOps == 0 {
		p.addf("FS.Mounts is set but Limits.FileOps is 0; set Limits.FileOps to the number of file operations that a run may make")
	}
	return files.NewPolicy(config, p.addf)
}
