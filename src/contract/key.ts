export const SCOPES = ['ingest', 'read', 'admin'] as const;
export type KeyScope = (typeof SCOPES)[number];

/** What a key allows. With an `agent`, it allows nothing on any other. */
export type Access = { scopes: readonly KeyScope[]; agent: string | null; id?: string; name?: string | null };

/** An API key, as it is listed. The secret itself is shown once and never stored. */
export type Key = Access & { id: string; name: string | null; createdAt: string; revokedAt: string | null };
