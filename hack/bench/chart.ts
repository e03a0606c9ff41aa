import { times } from './report.js';

const [WIDTH, ROW, LABELS, MARGIN, TOP] = [760, 26, 270, 60, 44];

/** A bar for each ratio, as SVG. It has its own background, so that it reads on a dark page too. */
export function chart(ratios) {
  const unit = (WIDTH - LABELS - MARGIN) / Math.max(1, ...ratios.values());
  const height = TOP + ratios.size * ROW + 28;
  const bars = Array.from(ratios, ([label, ratio], index) => {
    const [y, length] = [TOP + index * ROW, Math.round(ratio * unit)];
    return `<text x="${LABELS - 10}" y="${y + 14}" text-anchor="end">${label}</text>
<rect x="${LABELS}" y="${y}" width="${length}" height="18" fill="${ratio < 1 ? '#c9a227' : '#2f7d6d'}"/>
<text x="${LABELS + Math.max(length, Math.round(unit)) + 6}" y="${y + 14}">${times(ratio)}</text>`;
  });
  const crd = LABELS + Math.round(unit);
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="${WIDTH}" height="${height}" fill="#fff"/>
<text x="12" y="24" font-weight="bold" font-size="15">Rate through the aggregator, as a multiple of a CRD's</text>
${bars.join('\n')}
<path d="M${crd} ${TOP - 6}V${height - 26}" stroke="#222" stroke-dasharray="3"/>
<text x="${crd}" y="${height - 10}" text-anchor="middle">CRD</text>
</svg>
`;
}
