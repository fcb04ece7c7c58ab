package files

import (
	"bytes"
	"context"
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
	return nil, errNotExist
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
	return io.NopCloser(bytes.NewReader(c.data)), nil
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
	file, err := n.child(name)
	if err == nil {
		file.data = append(file.data, c.data...)
		file.size, file.modified = int64(len(file.data)), time.Now()
	}
	return err
}

func (n *memoryNode) mkdir(name string, perm fs.FileMode) error {
	n.put(name, newMemoryDirectory(perm))
	return nil
}

func (n *memoryNode) remove(name string, _ wire.FileKind) error {
	if c := n.children[name]; c != nil && len(c.children) > 0 {
		return errNotEmpty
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
