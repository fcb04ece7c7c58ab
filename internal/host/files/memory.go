package files

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
)

// A memoryNode is a file or a directory of a scratch mount. It copies names and
// data, so that it does not keep alive the larger messages that they came in.
type memoryNode struct {
	fileInfo
	data     []byte
	children map[string]*memoryNode
}

func newMemoryDirectory(perm fs.FileMode) *memoryNode {
	return &memoryNode{fileInfo: fileInfo{wire.Directory, perm, 0, time.Now()}, children: map[string]*memoryNode{}}
}

func (n *memoryNode) child(name string) (*memoryNode, error) {
	if name == "." {
		return n, nil
	}
	if c := n.children[name]; c != nil {
		return c, nil
	}
	return nil, syscall.ENOENT
}

func (n *memoryNode) put(name string, c *memoryNode) {
	n.children[strings.Clone(name)], n.modified = c, time.Now()
}

func (n *memoryNode) lstat(name string) (fileInfo, error) {
	c, err := n.child(name)
	if err != nil {
		return fileInfo{}, err
	}
	return c.fileInfo, nil
}

func (*memoryNode) readlink(string) (string, error) { return "", syscall.EINVAL }

func (n *memoryNode) enter(name string) (directory, error) { return n.child(name) }

func (n *memoryNode) open(name string) (io.ReadCloser, error) {
	c, err := n.child(name)
	if err != nil {
		return nil, err
	}
	return &memoryFile{node: c}, nil
}

func (n *memoryNode) list(visit func(string, wire.FileKind) error) error {
	for name, c := range n.children {
		if err := visit(name, c.kind); err != nil {
			return err
		}
	}
	return nil
}

func (*memoryNode) close() {}

func (n *memoryNode) replace(_ context.Context, name string, c content) error {
	if old := n.children[name]; old != nil {
		c.perm = old.perm
	}
	n.put(name, &memoryNode{fileInfo: fileInfo{kind: wire.RegularFile, perm: c.perm}})
	return n.extend(name, c)
}

func (n *memoryNode) extend(name string, c content) error {
	f, err := n.openAppend(name, false)
	if err != nil {
		return err
	}
	return writeAndClose(f, c)
}

func (n *memoryNode) draft(name string, c content) (writableFile, string, error) {
	if old := n.children[name]; old != nil {
		c.perm = old.perm
	}
	temp, file := tempPrefix+rand.Text(), &memoryNode{fileInfo: fileInfo{wire.RegularFile, c.perm, 0, time.Now()}}
	n.put(temp, file)
	return &memoryFile{node: file}, temp, nil
}

// publish need not look at exclusive: only this run can take the name, and resolve keeps it from that.
func (n *memoryNode) publish(temp, name string, _ content) error { return n.rename(temp, n, name) }

func (n *memoryNode) openAppend(name string, _ bool) (writableFile, error) {
	c, err := n.child(name)
	return &memoryFile{node: c}, err
}

func (n *memoryNode) mkdir(name string, perm fs.FileMode) error {
	n.put(name, newMemoryDirectory(perm))
	return nil
}

func (n *memoryNode) remove(name string, _ wire.FileKind) error {
	if c := n.children[name]; c != nil && len(c.children) > 0 {
		return syscall.ENOTEMPTY
	}
	delete(n.children, name)
	n.modified = time.Now()
	return nil
}

func (n *memoryNode) rename(name string, to directory, toName string) error {
	c, err := n.child(name)
	dest := to.(*memoryNode)
	if err == nil {
		err = dest.remove(toName, c.kind)
	}
	if err == nil {
		delete(n.children, name)
		n.modified = time.Now()
		dest.put(toName, c)
	}
	return err
}

// A memoryFile is an open memoryNode. Its Write appends.
type memoryFile struct {
	node *memoryNode
	next int64 // for Read
}

func (f *memoryFile) ReadAt(p []byte, at int64) (int, error) {
	return bytes.NewReader(f.node.data).ReadAt(p, at)
}

func (f *memoryFile) Read(p []byte) (int, error) {
	n, err := f.ReadAt(p, f.next)
	f.next += int64(n)
	return n, err
}

func (f *memoryFile) WriteAt(p []byte, at int64) (int, error) {
	n := f.node
	if more := at + int64(len(p)) - n.size; more > 0 {
		n.data = append(n.data, make([]byte, more)...)
	}
	n.size, n.modified = int64(len(n.data)), time.Now()
	return copy(n.data[at:], p), nil
}

func (f *memoryFile) Write(p []byte) (int, error) { return f.WriteAt(p, f.node.size) }

func (*memoryFile) Sync() error { return nil }

func (*memoryFile) Close() error { return nil }
