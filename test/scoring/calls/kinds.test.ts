import { expect, it } from 'vitest';
import { observe } from '../../../src/scoring/calls/call.js';
import { startTargets } from '../../../src/scoring/targets/targets.js';

const kindOf = (event, toolKinds) => observe(event, startTargets(), toolKinds).kind;

const TOOLS = {
  search:
    'grep find Glob rg web_search searchCode file-search execute_query run_sql book_search find_user_id_by_email',
  read: 'read_file Read cat WebFetch get_user_details getHTTPBody read_test_file mcp__search__get_page files.read',
  references: 'references find_references findUsages list_callers',
  discovery: 'list_dir ls discovery sql_db_list_tables',
  edit: 'file_write apply_patch MultiEdit search_and_replace write_test add_to_cart',
  action:
    'update_reservation book_flight make_payment return_order_items issue_refund sendEmail calendar.delete_event cancel_subscription deploy transfer_funds',
  test: 'pytest run_tests go_test npm-test',
  build: 'make run_make cargo_build tsc gradle',
  review: 'code_review LLMJudge',
  shell: 'bash run_command execute',
  other:
    'return_answer update_plan add_numbers think TodoWrite transfer_to_human_agents can_send_mms refund_policy exchange_rate send_keys go_forward constructor __proto__ 翻訳',
};

it.each(Object.entries(TOOLS))('knows %s tools by name, in any style', (kind, tools) => {
  for (const tool of tools.split(' ')) expect(kindOf({ id: '1', tool }, {}), tool).toBe(kind);
});

it('prefers the posted kind to the settings, and the settings to the name', () => {
  expect(kindOf({ id: '1', tool: 'grep' }, { grep: 'review' })).toBe('review');
  expect(kindOf({ id: '1', tool: 'grep', kind: 'test' }, { grep: 'review' })).toBe('test');
});

it("takes an editor's view command for a read", () => {
  const editor = (command: string) => kindOf({ id: '1', tool: 'str_replace_editor', args: { command } }, {});
  expect([editor('view'), editor('create')]).toEqual(['read', 'edit']);
});
