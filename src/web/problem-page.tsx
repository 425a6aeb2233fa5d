import { page } from './layout.js';

export function problemPage({
  status,
  title,
  detail,
}: {
  status: number;
  title: string;
  detail: string;
}): string {
  return page(
    { title },
    <div class="card narrow">
      <p class="question">Error {status}</p>
      <h1>{title}</h1>
      <p>{detail}</p>
      <a href="/">All agents</a>
    </div>,
  );
}
