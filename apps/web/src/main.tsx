import "./styles/theme.css";
import "./styles/controls.css";
