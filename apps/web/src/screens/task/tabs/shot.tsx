import type { Shot } from "@shonin/core/api/preview";
import { inert } from "@shonin/core/text/clean";
import { plural } from "@shonin/core/text/plural";
import {
  describeChange,
  type NumberedFinding,
  type Picture,
  picturesOf,
} from "@shonin/core/verification/shots";
import { findingTitle } from "@shonin/core/verification/verdict";
import type { ReactNode } from "react";
import { usePictureUrl } from "../../../api/blob.ts";

type Props = { taskId: string; shot: Shot; findings: NumberedFinding[] };

const sides = {
  before: { caption: "Before", shows: "on the base" },
  after: { caption: "After", shows: "with the change" },
  difference: { caption: "Difference", shows: "with the changed pixels marked" },
};

/** One path at one viewport. */
export function ShotView({ taskId, shot, findings }: Props): ReactNode {
  const [width = 0, height = 0] = shot.viewport.split("x").map(Number);
  return (
    <section className="card stack padded">
      <div className="inline">
        <h3>
          <code>{inert(shot.path)}</code> at {width} × {height}
        </h3>
        <span className="badge" data-tone={findings.length > 0 ? "attention" : undefined}>
          {findings.length > 0 ? plural(findings.length, "finding") : "no new finding"}
        </span>
        <span className="muted change">{describeChange(shot)}</span>
      </div>
      {findings.length > 0 && (
        <ol aria-label="Findings">
          {findings.map((finding) => (
            <li key={finding.number} value={finding.number}>
              <strong>{findingTitle(finding)}</strong>{" "}
              {!finding.message.includes(finding.element) && (
                <code className="muted">{inert(finding.element)}</code>
              )}
              <p>{inert(finding.message)}</p>
            </li>
          ))}
        </ol>
      )}
      <div className="pictures" data-upright={width < height}>
        {picturesOf(shot).map((picture) => (
          <Figure key={picture.side + picture.artifact} {...{ taskId, shot, picture, width, height }} />
        ))}
      </div>
    </section>
  );
}

type FigureProps = { taskId: string; shot: Shot; picture: Picture; width: number; height: number };

function Figure({ taskId, shot, picture, width, height }: FigureProps): ReactNode {
  const { url, isMissing } = usePictureUrl("artifact", taskId, picture.artifact);
  const { caption, shows } = sides[picture.side];
  const alt = `${caption}: ${shot.path} at ${shot.viewport}, ${shows}`;
  return (
    <figure aria-busy={!url && !isMissing}>
      <figcaption className="muted">{caption}</figcaption>
      {isMissing ? (
        <p className="card nothing">This picture could not be loaded.</p>
      ) : (
        <a href={url} target="_blank" rel="noreferrer" title="Open at full size">
          <img src={url} alt={alt} width={width} height={height} />
        </a>
      )}
    </figure>
  );
}
