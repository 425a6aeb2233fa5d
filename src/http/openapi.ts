// The OpenAPI document, made from the route table and the schemas that validate.
import { z } from 'zod';
import { textOr } from '../contract/queries.js';
import { VERSION } from '../service/version.js';
import { type Content, PERMISSIONS, type Route } from './route.js';
import { SCHEMAS } from './schemas.js';

const AS_POSTED = { io: 'input', unrepresentable: 'any' } as const;
const referenceTo = (name: string): string => `#/components/schemas/${name}`;

export function openApiOf(routes: readonly Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    if (route.page) continue;
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Calibrant',
      version: VERSION,
      description:
        'Confidence calibration for AI agents. In a posted item, `null` in an optional field means absent.',
    },
    paths,
    components: { schemas: namedSchemas(), securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
  };
}

function operationOf(route: Route & { page?: false }): object {
  const inPath = [...route.path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string', ...(name === 'policy' && textOr('number')) },
  }));
  const { properties = {}, required = [] } = route.query ? z.toJSONSchema(route.query, AS_POSTED) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: 'query',
    ...(required.includes(name) && { required: true }),
    schema,
  }));
  const responses = Object.entries(route.responses).map(([status, [description, content]]) => [
    status,
    { description, content: content && contentOf(content) },
  ]);
  const problem = {
    description: 'A problem document.',
    content: contentOf({ 'application/problem+json': 'Problem' }),
  };
  return {
    operationId: route.id,
    summary: route.summary,
    // The empty requirement stands for a service that has no keys.
    security: [{}, ...(PERMISSIONS[route.permission] ?? []).map((scope) => ({ key: [scope] }))],
    parameters: [...inPath, ...inQuery],
    requestBody: route.body && { required: true, content: contentOf(route.body) },
    responses: { ...Object.fromEntries(responses), default: problem },
  };
}

function contentOf(content: Content): object {
  return Object.fromEntries(
    Object.entries(content).map(([type, name]) => [
      type,
      name ? { schema: { $ref: referenceTo(name) } } : {},
    ]),
  );
}

function namedSchemas(): object {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(SCHEMAS)) registry.add(schema, { id });
  const { schemas } = z.toJSONSchema(registry, { ...AS_POSTED, uri: referenceTo });
  return Object.fromEntries(
    Object.entries(schemas).map(([name, { $id, $schema, ...schema }]) => [name, schema]),
  );
}
