import { expect, it } from 'vitest';
import { commandIn } from '../../../src/scoring/commands/command.js';
import { edit, finder, stateOf } from '../shorthand.js';

it.each([
  ['grep -rn -A 3 "def total" src | head -20', 'search', 'def total'],
  ['find . -name ledger.go', 'search', 'ledger.go'],
  ['git grep Ledger', 'search', 'Ledger'],
  ['cat Makefile', 'read', 'Makefile'],
  ["sed -n '10,40p' src/a.py", 'read', 'src/a.py'],
  ['head -n 20 "my notes.md" 2>/dev/null', 'read', 'my notes.md'],
  ['ls -la src/app', 'discovery', 'src/app'],
  ["sed -i 's/a/b/' src/a.py", 'edit', 'src/a.py'],
  ["cat <<'EOF' > a.py\nimport os\npytest\nEOF", 'edit', 'a.py'],
  ['echo "a > b" >> notes.txt', 'edit', 'notes.txt'],
  ['echo a | sudo tee conf/a.ini', 'edit', 'conf/a.ini'],
  ['git --no-pager diff src/a.py', 'read', 'src/a.py'],
  ['pytest && git apply fix.patch', 'edit', 'fix.patch'],
  ['cd app && CI=1 timeout 60 python3 -m pytest -q tests/test_a.py > log.txt', 'test', 'tests/test_a.py'],
  ['cat > test_a.py <<EOF\nassert 1\nEOF\npython test_a.py', 'test', 'test_a.py'],
  ['npm run test:unit 2>&1 | tee out.log', 'test', undefined],
  ['uv run pytest', 'test', undefined],
  ['npx vitest run', 'test', undefined],
  ['./gradlew clean test', 'test', undefined],
  ['python manage.py test shop', 'test', undefined],
  ["bash -lc 'cargo test'", 'test', undefined],
  ['make -j4', 'build', undefined],
  ['npm run build', 'build', undefined],
  ['pip install pytest', 'shell', undefined],
  ['npm install jest', 'shell', undefined],
  ['pytest --version', 'shell', undefined],
  ['test -f a.py', 'shell', undefined],
  ['echo "run pytest"', 'shell', undefined],
  ['git commit -m "make test pass"', 'shell', undefined],
  ['python tools/sum.py', 'shell', 'tools/sum.py'],
  ['SELECT name\nFROM `users` WHERE id > 3', 'search', 'users'],
  ['DESCRIBE users', 'read', 'users'],
  ['show tables', 'discovery', undefined],
  ['UPDATE users SET name = 1', 'edit', 'users'],
])('%j is a %s of %s', (line, kind, target) => {
  for (const args of [line, { command: line }, { cmd: line }]) {
    const command = commandIn(args, true);
    expect([command?.kind, command?.target]).toEqual([kind, target]);
  }
});

it('reads the command of a shell or a database, unless a kind is posted', () => {
  const { calls } = stateOf([
    { tool: 'shell', args: { command: ['bash', '-lc', 'go test ./...'] } },
    { tool: 'run_sql', args: { query: 'DELETE FROM carts' } },
    { tool: 'web_search', args: { query: 'delete from table in postgres' } },
    { tool: 'bash', kind: 'shell', args: 'pytest' },
    { tool: 'run_python', args: { code: 'patch = load()' } },
  ]);
  expect(calls.map(({ kind }) => kind)).toEqual(['test', 'edit', 'search', 'shell', 'shell']);
});

it('counts an edit that shares a line with its check', () => {
  const unverified = (args, output?) =>
    finder('unverified')([edit('a.py'), { tool: 'pytest' }, { tool: 'bash', args, output }], {
      requires: ['test'],
    });
  expect(unverified("sed -i 's/a/b/' a.py && pytest", '3 passed')).toBeUndefined();
  expect(unverified("sed -i 's/a/b/' a.py && make")).toBeDefined();
  expect(unverified("sed -i 's/a/b/' a.py && ./go", { exit_code: 1 })).toBeDefined();
});
