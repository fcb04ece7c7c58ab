import { marked } from 'marked';

console.log(marked.parse(`# Release *notes*

- [x] **Faster** start, see <https://example.com>
- Fixed \`a < b\` in “naïve” mode ~~twice~~

| Name | Count |
|:--|--:|
| é | 1 |

> \`\`\`js
> let a = 1;
> \`\`\`
`));
