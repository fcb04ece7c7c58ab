package files

import (
	"io"
	"syscall"

	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/wire"
)

func (o *operation) readFile() error {
	p, err := o.find(o.Path, 0)
	if err != nil {
		return err
	}
	if p.kind == wire.Directory {
		o.syscall = "read"
	}
	o.body, err = o.read(p)
	return err
}

func (o *operation) read(p *place) ([]byte, error) {
	if p.kind == wire.Directory {
		return nil, syscall.EISDIR
	}
	if err := o.fits(p.size); err != nil {
		return nil, err
	}
	f, err := p.dir.open(p.name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// The size is only a guess: the file may have grown, or its FS may be wrong.
	data, err := share.ReadAll(o.ctx, io.LimitReader(f, o.limits.DataSize+1), p.size)
	if err == nil {
		err = o.fits(int64(len(data)))
	}
	return data, err
}

func (o *operation) fits(size int64) error {
	if size > o.limits.DataSize {
		r := overLimit("EFBIG", "DataSize", "a file that is read or written whole may hold at most %d bytes", o.limits.DataSize)
		r.hint = "Stream it with fs.createReadStream or fs.createWriteStream, or raise Config.Limits.DataSize."
		return r
	}
	return nil
}

func (o *operation) stat() error {
	var how intent
	if o.Op == "lstat" {
		how = keepLink
	}
	p, err := o.find(o.Path, how)
	if err != nil {
		return err
	}
	o.describeFile(p.fileInfo)
	return nil
}

func (o *operation) describeFile(p fileInfo) {
	o.result = wire.FileResult{Kind: p.kind, Perm: int(p.perm)}
	if p.kind == wire.RegularFile { // a link's size is the length of a host path
		o.result.Size = p.size
	}
	if !p.modified.IsZero() {
		o.result.Modified = p.modified.Truncate(o.limits.ClockStep).UnixMicro()
	}
}

func (o *operation) access() error {
	const execute, write = 1, 2
	var how intent
	if o.Mode&write != 0 {
		how = toWrite
	}
	p, err := o.find(o.Path, how)
	if err != nil {
		return err
	}
	if o.Mode&execute != 0 && p.kind != wire.Directory && p.perm&0o111 == 0 || o.Mode&write != 0 && p.perm&0o222 == 0 {
		return syscall.EACCES
	}
	return nil
}

func (o *operation) realpath() error {
	p, err := o.find(o.Path, 0)
	if err == nil {
		o.result.Path = p.real.String()
	}
	return err
}
